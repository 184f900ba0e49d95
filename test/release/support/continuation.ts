import type { Fleet, Scaler, Stat, Verdict } from '@tidegate/core';

/** One second of a scaler's input. Each of `senders` sends the same figures. */
export interface Second {
  atMs: number;
  replicas: number;
  readyReplicas: number;
  reports: { senders: string[]; stat: Partial<Stat> }[];
}

/** What followed a snapshot. Rows go with a list of fields, since objects would make the file four times as large. */
export interface Continuation {
  annotations: Record<string, string>;
  /** The moment of the snapshot, with no reports. */
  taken: Second;
  statFields: string[];
  verdictFields: string[];
  seconds: [
    atMs: number,
    replicas: number,
    readyReplicas: number,
    reports: [senders: string, ...stat: unknown[]][],
    verdict: unknown[],
  ][];
}

export const podNames = (count: number): string[] => Array.from({ length: count }, (_, index) => `p${index}`);

export function play(scaler: Scaler, { atMs, replicas, readyReplicas, reports }: Second): Verdict {
  for (const { senders, stat } of reports) {
    for (const podName of senders) scaler.observe({ ...stat, podName, instanceId: `${podName}-process` }, atMs);
  }
  const fleet: Fleet = { replicas, readyReplicas, readyPods: podNames(readyReplicas) };
  return scaler.decide(fleet, atMs);
}

/** Six digits leave room for the last bits of `Math.exp`, which differ between versions of Node. */
export const verdictRow = (verdict: Verdict, fields: string[]): unknown[] =>
  fields.map((field) =>
    typeof verdict[field] === 'number' ? Number(verdict[field].toPrecision(6)) + 0 : verdict[field],
  );

export const named = (fields: string[], row: unknown[]) =>
  Object.fromEntries(row.flatMap((value, index) => (value === null ? [] : [[fields[index], value]])));

export function secondsOf({ seconds, statFields }: Continuation): Second[] {
  return seconds.map(([atMs, replicas, readyReplicas, rows]) => {
    const reports = rows.map(([senders, ...row]) => ({ senders: senders.split(' '), stat: named(statFields, row) }));
    return { atMs, replicas, readyReplicas, reports };
  });
}
