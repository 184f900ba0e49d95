import { describe, expect, test } from 'vitest';
import { Story } from '../test-support/stories.ts';

const failing = (share) => ({ change: ({ completedCount }) => ({ failedCount: share * completedCount }) });

describe.each(['knative', 'adaptive'])('under %s', (algorithm) => {
  function healthy(keys = {}) {
    const story = new Story({ algorithm, target: 10, ...keys }, 5);
    expect(story.run(90, 33).flatMap(({ conditions }) => conditions)).toEqual([]);
    return story;
  }
  const after = (story, ...run) => story.run(...run).at(-1).conditions;

  test('at-max-scale holds while the load needs more', () => {
    const story = healthy({ 'max-scale': 6 });
    expect(after(story, 3, 200)).toEqual([]);
    expect(after(story, 12, 200)).toEqual(['at-max-scale']);
    expect(after(story, 600, 20)).toEqual([]);
  });

  test('pods-not-starting holds until one becomes ready', () => {
    const story = healthy();
    story.fleet = { readyReplicas: story.replicas, readyPods: story.pods };
    expect(after(story, 20, 200)).toEqual([]);
    expect(after(story, 30, 200)).toEqual(['pods-not-starting']);
    story.fleet = {};
    expect(after(story, 2, 200)).toEqual([]);
  });

  test('failing begins at a tenth of the requests, and ends under a twentieth', () => {
    const story = healthy();
    expect([0.08, 0.2, 0.08, 0.02].map((share) => after(story, 30, 33, failing(share)))).toEqual([
      [],
      ['failing'],
      ['failing'],
      [],
    ]);
  });

  test('two errors on a quiet service are no incident', () => {
    const story = healthy();
    story.run(60, 0);
    expect(after(story, 2, 0.1, failing(1))).toEqual([]);
  });

  test('signal-unknown holds while no report arrives', () => {
    const story = healthy();
    expect(after(story, 4, 33, { deaf: true })).toEqual([]);
    expect(after(story, 10, 33, { deaf: true })).toEqual(['signal-unknown']);
    expect(after(story, 5, 33)).toEqual([]);
  });

  test('a condition survives a restart', () => {
    const story = healthy();
    story.run(30, 33, failing(0.2));
    story.restart({ withSnapshot: true });
    expect(after(story, 1, 33, failing(0.08))).toEqual(['failing']);
  });
});
