import { scheduleKeys } from '@tidegate/core/policy';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';

/** KEDA's parser takes `?` for `*`. Any character beyond these could end the span and begin another. */
function patternOf(field: Field): string | undefined {
  const pattern = field.text()?.replaceAll('?', '*').replace(/\s+/g, ' ');
  return pattern && /^[\w *,/-]+$/.test(pattern) ? `cron(${pattern})` : undefined;
}

/**
 * KEDA's cron triggers become one schedule. Gives those that are in it.
 * @param leastActive An active trigger gives at least this many pods, whereas a span replaces `min-scale`.
 */
export function convertCron(triggers: readonly Field[], leastActive: number, draft: Draft): Field[] {
  let zone: string | undefined;
  const spans = triggers.flatMap((trigger) => {
    const metadata = trigger.at('metadata');
    const [start, end] = [patternOf(metadata.at('start')), patternOf(metadata.at('end'))];
    const [desired, ownZone = 'UTC'] = [metadata.at('desiredReplicas').count(), metadata.at('timezone').text()];
    const lose = (cause: string) => trigger.lose(`${cause}. Add its span to schedule by hand.`, 'cron') ?? [];
    if (!start || !end || desired === undefined) return lose('It needs a start, an end and desiredReplicas');
    const replicas = Math.max(desired, leastActive);
    const text = `${start}..${end} min-scale=${replicas}`;
    const mistake = scheduleKeys.schedule.type.mistakeIn?.(text);
    if (mistake) return lose(`Its times cannot be read: ${mistake}`);
    const name = /^(GMT|UCT|Z)$/.test(ownZone) ? 'UTC' : ownZone;
    if (!scheduleKeys.scheduleTimeZone.type.read(name)) return lose('Its timezone is not a name such as Europe/Berlin');
    zone ??= name;
    return name === zone ? [{ trigger, text, replicas }] : lose(`A schedule has one time zone, here ${zone}`);
  });
  // Where they overlap, KEDA takes the largest and a schedule the last.
  spans.sort((a, b) => a.replicas - b.replicas);
  const settings = { schedule: spans.map(({ text }) => text).join('; '), 'schedule-time-zone': zone };
  const [first] = spans;
  if (first && draft.carry(first.trigger, settings)) return spans.map(({ trigger }) => trigger);
  for (const { trigger } of spans.slice(1)) trigger.lose('The schedule that it is part of was refused.', 'cron');
  return [];
}
