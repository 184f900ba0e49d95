// Stands in for the users and the actuator: load moves, the registry follows each decision, and pods come and go.
import { revisionId } from '@tidegate/protocol';

const MINUTE_MS = 60_000;
/** The share of the revisions whose load moves in each minute. */
const MOVING_SHARE = 0.1;
/** In turn, so that the number of pods in all stays about the same. Each is enough to change scale. */
const MOVES = [1.3, 0.7];
const POD_START_MS = 2000;
const ACTUATOR_INTERVAL_MS = 100;

export const varied = (load: number) => load * (0.95 + Math.random() / 10);

class Revision {
  /** Requests in flight, shared evenly by the ready pods. */
  load: number;
  #readyPods = 0;
  #podsMade: number;
  readonly #drains = new Map<string, () => void>();
  readonly #record;
  readonly #senders;
  readonly #writer;

  constructor(record, podLoad: number, phase: number, senders, writer) {
    this.#record = structuredClone(record);
    this.#senders = senders;
    this.#writer = writer;
    this.#podsMade = record.pods.length;
    this.load = podLoad * record.pods.length;
    for (const [index, pod] of this.#record.pods.entries()) this.#serve(pod, (index + phase) / record.pods.length);
  }

  /** Gives true where that is a change. */
  scaleTo(replicas: number): boolean {
    const { pods } = this.#record;
    if (replicas === pods.length) return false;
    for (const { name, ready } of pods.splice(replicas)) {
      if (ready) this.#readyPods--;
      this.#drains.get(name)?.();
    }
    while (pods.length < replicas) this.#startPod();
    this.#record.replicas = replicas;
    this.#writer.set(this.#record);
    return true;
  }

  #startPod(): void {
    const { pods } = this.#record;
    const pod = { ...pods[0], name: `checkout-5d9c7b6f4-${this.#podsMade++}`, ready: false };
    pods.push(pod);
    setTimeout(() => {
      if (!pods.includes(pod)) return;
      this.#serve(pod, Math.random());
      this.#writer.set(this.#record);
    }, POD_START_MS).unref();
  }

  #serve(pod, phase: number): void {
    pod.ready = true;
    this.#readyPods++;
    const nextLoad = () => varied(this.load / this.#readyPods);
    this.#drains.set(pod.name, this.#senders.add(this.#record, pod.name, phase, nextLoad));
  }
}

/** @param watch From `watchRevisions`. Its list of decisions is emptied as they are applied. */
export function startCluster(records, podLoad: number, senders, { decisions, writer }) {
  const revisions = records.map(
    (record, index) => new Revision(record, podLoad, index / records.length, senders, writer),
  );
  const byId = new Map(records.map((record, index) => [revisionId(record), revisions[index]]));
  const rescaled = new Set<string>();
  const actuator = setInterval(() => {
    for (const { revision, desiredReplicas } of decisions.splice(0)) {
      if (byId.get(revision).scaleTo(desiredReplicas)) rescaled.add(revision);
    }
  }, ACTUATOR_INTERVAL_MS);

  let moves = 0;
  const move = () => {
    revisions[moves % revisions.length].load *= MOVES[moves % MOVES.length];
    moves++;
  };
  const users = setInterval(move, MINUTE_MS / (MOVING_SHARE * revisions.length));

  return {
    /** The revisions whose scale has changed. The reader clears it. */
    rescaled,
    stop() {
      clearInterval(actuator);
      clearInterval(users);
      senders.stop();
    },
  };
}
