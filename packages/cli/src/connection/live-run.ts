import { count, InputError } from '@tidegate/base';
import type { Bus } from '@tidegate/bus';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { type Log, pause } from '@tidegate/runtime';
import { ownerOf } from '../local/name-owner.ts';
import type { Answer, Order, RunState } from '../local/orders.ts';

const POLL_MS = 250;

async function whyNoRunAnswers({ registry }: Bus, revision: RevisionName): Promise<Error> {
  const [id, record] = [revisionId(revision), await registry.get(revision)];
  if (!record) return new Error(`${id} is not registered; 'tidegate status' lists those that are`);
  const owner = ownerOf(record);
  if (!owner) return new Error(`the run that had ${id} has ended`);
  if (record.manager === 'PROCESS') {
    return new Error(
      `${id} belongs to ${owner}, which does not answer. It may have ended, or be of an earlier release`,
    );
  }
  const hint = record.manager === 'KUBERNETES' ? "; use 'kubectl rollout restart'" : '';
  return new InputError(`${id} belongs to ${owner}, not to a 'tidegate run'${hint}`);
}

/** @throws InputError where the run refuses. */
export async function orderRun(bus: Bus, revision: RevisionName, order: Order): Promise<RunState> {
  const answer = (await bus.orders.give(revision, order)) as Answer | undefined;
  if (!answer) throw await whyNoRunAnswers(bus, revision);
  if ('refusal' in answer) throw new InputError(answer.refusal);
  return answer;
}

/** Waits until the run has replaced its replicas, and gives how many. @throws Error where it stops before the end. */
export async function followRollout(
  bus: Bus,
  revision: RevisionName,
  { log, signal }: { log: Log; signal: AbortSignal },
): Promise<number> {
  for (let told = -1; !signal.aborted; await pause(POLL_MS, signal)) {
    const { replaced, left, isUnderWay, problem } = (await orderRun(bus, revision, { kind: 'tell' })).rollout;
    if (problem) {
      throw new Error(
        `stopped after replacing ${replaced} of ${count(replaced + left, 'replica')}, because ${problem}`,
      );
    }
    if (!isUnderWay) return replaced;
    if (replaced !== told && left > 0) log.info(`replacing replica ${replaced + 1} of ${replaced + left}`);
    told = replaced;
  }
  throw new Error('interrupted; the run goes on replacing its replicas');
}
