import { revisionRecord } from '@tidegate/protocol';
import { quietLog } from '@tidegate/testing';
import { expect, test } from 'vitest';
import { Decider } from './decider.ts';
import { readyPods, web } from './test-support/fixture.ts';

const START_MS = 1_800_000_000_000;

test.each([
  ['adaptive', 'PROCESS'],
  ['knative', 'PROCESS'],
  ['adaptive', 'NONE'],
])(
  'under %s and the manager %s, a copy decides as the original would, and leaves it as it was',
  (algorithm, manager) => {
    const annotations = {
      'tidegate.dev/algorithm': algorithm,
      'tidegate.dev/target': '5',
      'tidegate.dev/window': '6s',
    };
    const record = revisionRecord({ ...web, manager, annotations, replicas: 2, pods: readyPods(2) });
    const [watched, alone] = [1, 2].map(() => new Decider(record, undefined, 'one', quietLog));
    for (let second = 1; second <= 40; second++) {
      const nowMs = START_MS + second * 1000;
      for (const { name } of record.pods) {
        const stat = { podName: name, averageConcurrentRequests: (second * 7) % 40, requestCount: 100 };
        for (const decider of [watched, alone]) decider.observe(stat, nowMs);
      }
      expect({ ...watched.copy().decide(nowMs) }).toEqual({ ...alone.decide(nowMs) });
      watched.decide(nowMs);
      watched.copy().decide(nowMs + 700);
      expect(watched.memory()).toEqual(alone.memory());
    }
  },
);
