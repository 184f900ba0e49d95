// NATS as a shard sees it, in simulated time: ordered connections with delays, and a store with fences.
import { RefusedWrite } from '@tidegate/bus/shard';
import { decodeDecision, revisionId } from '@tidegate/protocol';
import { quietLog } from '@tidegate/testing';
import { Shard } from '../shard.ts';

const EPOCH_MS = 1_800_000_000_000;
const REQUEST_TIMEOUT_MS = 4000;

export class Timeline {
  nowMs = 0;
  /** Events by millisecond, each list in the order in which they were made. */
  #events = new Map();

  constructor(public state) {}

  /** A linear congruential generator: the seed decides everything. */
  random = () => {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return this.state / 2 ** 32;
  };

  between = (least, most) => Math.round(least + this.random() * (most - least));

  pick = (items) => items[Math.floor(this.random() * items.length)];

  at(timeMs, event) {
    const dueMs = Math.max(this.nowMs, Math.ceil(timeMs));
    this.#events.get(dueMs)?.push(event) ?? this.#events.set(dueMs, [event]);
  }

  after(delayMs, event) {
    this.at(this.nowMs + delayMs, event);
  }

  async run(durationMs) {
    for (const endMs = this.nowMs + durationMs; this.nowMs < endMs; this.nowMs++) {
      for (const event of this.#events.get(this.nowMs) ?? []) {
        event();
        // Code that awaits runs on to its next request before time moves.
        await new Promise((resolve) => process.nextTick(resolve));
      }
      this.#events.delete(this.nowMs);
    }
  }
}

export class SimulatedNats {
  processes = [];
  records = new Map();
  /** While set, JetStream answers nothing. A write may still land, late. */
  leaderlessUntilMs = 0;
  refusals = 0;
  #sequence = 0;
  #checkpoints = new Map();
  #decisions = new Map();

  constructor(
    readonly time,
    /** Told of every write that is stored. */
    readonly checker,
    readonly isFenced = true,
  ) {}

  get running() {
    return this.processes.filter(({ isAlive }) => isAlive);
  }

  start(id, maxRevisions = 0) {
    const instance = `process-${String(this.processes.length).padStart(3, '0')}`;
    this.processes.push(new SimulatedProcess(this, { id, instance, maxRevisions }));
  }

  loseStorage() {
    this.#checkpoints.clear();
    this.#decisions.clear();
  }

  report(revision, bytes) {
    for (const each of this.running) each.receive(() => each.listeners.get(revision)?.(bytes));
  }

  /** The store's operations, as they act on reaching the server. */
  operations(instance) {
    const write = (table, revision, after, value) => {
      if (this.isFenced && (table.get(revisionId(revision))?.fence ?? 0) !== after) {
        this.refusals++;
        throw new RefusedWrite('wrong last sequence');
      }
      table.set(revisionId(revision), { fence: ++this.#sequence, ...value });
      return this.#sequence;
    };
    return {
      decisionFence: (revision) => this.#decisions.get(revisionId(revision))?.fence ?? 0,
      readCheckpoint: (revision) => this.#checkpoints.get(revisionId(revision)) ?? { fence: 0 },
      dropCheckpoint: (revision) => void this.#checkpoints.delete(revisionId(revision)),
      saveCheckpoint: (revision, checkpoint, after) => {
        const previous = this.#checkpoints.get(revisionId(revision))?.checkpoint.holder;
        const fence = write(this.#checkpoints, revision, after, { checkpoint });
        if (checkpoint.holder && checkpoint.holder !== previous) this.checker.taken(revisionId(revision), instance);
        return fence;
      },
      publishDecision: (revision, bytes, after) => {
        const fence = write(this.#decisions, revision, after, {});
        this.checker.decided(decodeDecision(bytes, fence), instance);
        return fence;
      },
    };
  }
}

class SimulatedProcess {
  isAlive = true;
  isLeaving = false;
  connected = true;
  pausedUntilMs = 0;
  /** While set, the heartbeats of other shards do not reach it. */
  isolatedUntilMs = 0;
  lagMs = 0;
  listeners = new Map();
  shard;
  #session = 0;
  #lastArrivalMs = { in: 0, out: 0 };
  #backlog = [];
  #unanswered = new Set<(error: Error) => void>();

  constructor(
    readonly nats,
    readonly identity,
  ) {
    const { time } = nats;
    const skewMs = time.between(-100, 100);
    const environment = {
      now: () => EPOCH_MS + time.nowMs + skewMs,
      elapsed: () => time.nowMs,
      random: time.random,
      later: (delayMs, callback) => time.after(delayMs, () => this.#execute(callback)),
      connect: () => this.#bus(),
    };
    this.shard = new Shard(identity, environment, quietLog);
    const tick = () => {
      this.shard.tick();
      if (this.isLeaving && this.shard.ownership.isEmpty) this.isAlive = false;
      environment.later(100, tick);
    };
    environment.later(0, tick);
  }

  leave() {
    this.isLeaving = true;
    this.#execute(() => this.shard.leave());
  }

  disconnect(durationMs) {
    const session = ++this.#session;
    this.connected = false;
    for (const reject of this.#unanswered) this.#execute(() => reject(new Error('disconnected')));
    this.nats.time.after(durationMs, () =>
      this.#execute(() => {
        if (session !== this.#session) return;
        this.connected = true;
        this.shard.reconnected();
      }),
    );
  }

  receive(event) {
    const session = this.#session;
    if (this.connected) this.#carry('in', () => this.#execute(() => session === this.#session && event()));
  }

  /** A connection delays messages, but keeps their order. */
  #carry(direction, event) {
    const { time } = this.nats;
    const arrivalMs = Math.max(this.#lastArrivalMs[direction], time.nowMs + time.between(1, 5 + this.lagMs));
    this.#lastArrivalMs[direction] = arrivalMs;
    time.at(arrivalMs, event);
  }

  /** A paused process runs nothing, and then everything at once. */
  #execute(event) {
    if (this.#backlog.push(event) === 1) this.#drain();
  }

  #drain() {
    const { time } = this.nats;
    if (!this.isAlive) return;
    if (time.nowMs < this.pausedUntilMs) return time.at(this.pausedUntilMs, () => this.#drain());
    this.#backlog[0]();
    this.#backlog.shift();
    if (this.#backlog.length > 0) time.after(0, () => this.#drain());
  }

  #request(operation) {
    const { time } = this.nats;
    return new Promise((resolve, reject) => {
      const finish = (settle) => (value) => {
        if (!this.#unanswered.delete(fail)) return;
        settle(value);
      };
      const fail = finish(reject);
      const serve = () => {
        try {
          const result = operation();
          this.receive(() => finish(resolve)(result));
        } catch (error) {
          this.receive(() => fail(error));
        }
      };
      this.#unanswered.add(fail);
      if (!this.connected) return fail(new Error('not connected'));
      time.after(REQUEST_TIMEOUT_MS, () => this.#execute(() => fail(new Error('timeout'))));
      this.#carry('out', () => {
        if (time.nowMs >= this.nats.leaderlessUntilMs) serve();
        else if (time.random() < 0.3) time.at(this.nats.leaderlessUntilMs, serve);
      });
    });
  }

  #bus() {
    const { nats } = this;
    const operations = Object.entries<(...args) => unknown>(nats.operations(this.identity.instance));
    const broadcast = (heartbeat) => {
      for (const each of nats.running) {
        if (each === this || nats.time.nowMs >= each.isolatedUntilMs) each.receive(() => each.shard.heard(heartbeat));
      }
    };
    const bus = {
      store: Object.fromEntries(
        operations.map(([name, operate]) => [name, (...args) => this.#request(() => operate(...args))]),
      ),
      registry: { records: nats.records, live: true, hasChanged: true, oldestFirst: () => [...nats.records.keys()] },
      sendHeartbeat: (heartbeat) => this.#carry('out', () => broadcast(heartbeat)),
      listen: (revision, hear) => {
        this.listeners.set(revisionId(revision), hear);
        return { close: () => this.listeners.delete(revisionId(revision)) };
      },
    };
    return Object.defineProperty(bus, 'connected', { get: () => this.connected });
  }
}
