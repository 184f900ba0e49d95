import { listSome, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { conditionsOf } from '@tidegate/client/conditions';
import type { Constraint } from '@tidegate/core';
import type { DecisionRecord, PodRecord } from '@tidegate/protocol';

/** A held or blocked state that deserves a Warning. */
export interface Trouble {
  code: string;
  message: string;
  /** How long it must last first. Many come and go in the ordinary course of things. */
  afterMs: number;
  /** The decision's condition that it stands for. The end of such a one is reported too. */
  condition?: string;
}

/** Manifests are applied one at a time, so a workload often lacks its Service for a moment. */
const SETTLING_MS = 2 * SECOND_MS;
const PASSING_MS = 15 * SECOND_MS;
/** A state that comes and goes is reported no more often than this. */
const QUIET_MS = MINUTE_MS;

export interface TroubleFacts {
  constraints: readonly Constraint[];
  pods: readonly PodRecord[];
  decision: DecisionRecord | undefined;
  /** Why the last pod, which is due to go, cannot. */
  whyLastPodStays: string | undefined;
}

const ALARMING_NOTICES = ['foreign-writer', 'foreign-endpoints', 'pods-refused', 'write-refused'];
const ORDINARY_LIMITS = ['updating'];

/** Holds that a constraint reports already, that the user asked for, or that follow every start. */
const UNREMARKABLE: readonly DecisionRecord['reason'][] = ['blocked', 'invalid-policy', 'paused', 'short-history'];

/** The reasons that say which load is unknown, and why. */
const UNKNOWN_LOAD: readonly DecisionRecord['reason'][] = [
  'missing-data',
  'queue-unavailable',
  'signal-unknown',
  'fallback',
];

/** Unknown load has several Events, which tell pods from a queue, and both from the other signals. */
function eventCodeOf(condition: string, { reason, algorithm, claims }: DecisionRecord): string {
  if (condition !== 'signal-unknown') return condition;
  if (UNKNOWN_LOAD.includes(reason)) return reason;
  const signal = claims?.find(({ known }) => !known)?.signal ?? (algorithm === 'queue' ? 'queue' : 'requests');
  if (signal === 'requests') return 'missing-data';
  return signal.startsWith('queue') ? 'queue-unavailable' : condition;
}

function isRemarkable({ reason, held, conditions }: DecisionRecord): boolean {
  // The first figures for CPU and memory take a minute or two after every wake, and the condition allows for that.
  if (reason === 'signal-unknown') return conditions?.includes(reason) ?? false;
  return (held || reason === 'pods-not-starting') && !UNREMARKABLE.includes(reason);
}

/** A condition that another trouble already tells of joins that one, whose message has the particulars. */
function addConditions(troubles: Trouble[], decision: DecisionRecord): void {
  for (const { code: condition, meaning, advice } of conditionsOf(decision)) {
    const code = eventCodeOf(condition, decision);
    const told = troubles.find((trouble) => trouble.code === code);
    if (!told) troubles.push({ code, condition, message: `${meaning} ${advice}`, afterMs: PASSING_MS });
    else if (condition === 'invalid-policy') told.condition = condition;
    else Object.assign(told, { condition, message: `${told.message} ${advice}` });
  }
}

export function troublesOf({ constraints, pods, decision, whyLastPodStays }: TroubleFacts): Trouble[] {
  const troubles: Trouble[] = constraints
    .filter(({ kind, code }) => (kind === 'NOTICE' ? ALARMING_NOTICES.includes(code) : !ORDINARY_LIMITS.includes(code)))
    .map(({ code, message }) => ({ code, message, afterMs: code === 'foreign-writer' ? 0 : SETTLING_MS }));
  const passing = (code: string, message: string) => troubles.push({ code, message, afterMs: PASSING_MS });

  const problems = [...new Set(pods.map(({ problem }) => problem).filter(Boolean))];
  const describe = (problem: string) =>
    `${listSome(pods.filter((pod) => pod.problem === problem).map(({ name }) => name))}: ${problem}.`;
  if (problems.length > 0) passing('pod-problems', problems.slice(0, 3).map(describe).join(' '));
  if (decision && isRemarkable(decision)) passing(decision.reason, decision.explanation);
  if (whyLastPodStays) passing('last-pod-kept', `The last pod stays, because ${whyLastPodStays}.`);
  if (decision) addConditions(troubles, decision);
  return troubles;
}

/** By code. */
export type TroubleHistory = ReadonlyMap<string, { sinceMs: number | undefined; reportedAtMs: number }>;

/** Each state is reported once, when it has lasted long enough, so one that never ends costs no more writes. */
export function dueWarnings(history: TroubleHistory, troubles: readonly Trouble[], nowMs: number) {
  const next = new Map(
    [...history].map(([code, past]) => [code, { ...past, sinceMs: undefined as number | undefined }]),
  );
  const due: Trouble[] = [];
  let againAtMs = Infinity;
  for (const trouble of troubles) {
    const { sinceMs = nowMs, reportedAtMs = -Infinity } = history.get(trouble.code) ?? {};
    const dueAtMs = reportedAtMs >= sinceMs ? Infinity : Math.max(sinceMs + trouble.afterMs, reportedAtMs + QUIET_MS);
    if (nowMs >= dueAtMs) due.push(trouble);
    else againAtMs = Math.min(againAtMs, dueAtMs);
    next.set(trouble.code, { sinceMs, reportedAtMs: nowMs >= dueAtMs ? nowMs : reportedAtMs });
  }
  return { history: next as TroubleHistory, due, againAtMs };
}
