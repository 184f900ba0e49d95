import { isDeepStrictEqual } from 'node:util';
import type { TapEvent } from '@tidegate/bus';
import type { TapOutlet } from '@tidegate/bus/shard';
import {
  type Decision,
  type Fleet,
  type Policy,
  PolicyError,
  parsePolicy,
  type Receipt,
  SnapshotError,
  type Stat,
} from '@tidegate/core';
import { invalidPolicyDecision, invalidPolicyReasoning } from '@tidegate/core/invalid-policy';
import { needsSidecar } from '@tidegate/core/policy';
import { type GuardedScaler, openScaler, type SecondListener } from '@tidegate/core/scaler';
import type { Recorder } from '@tidegate/history/recording';
import {
  type DecisionRecord,
  fleetOf,
  policyOf,
  type RevisionRecord,
  revisionId,
  type ShownSetting,
  settingsOf,
} from '@tidegate/protocol';
import type { Checkpoint } from '@tidegate/protocol/shard';
import type { Log } from '@tidegate/runtime';
import { UnmanagedFleet } from './unmanaged-fleet.ts';

const MOST_TAPS = 8;
const LONGEST_PROBLEM = 1000;

export type Memory = Pick<Checkpoint, 'uid' | 'snapshot' | 'fleet'>;

/** One revision's scaler, fed with what the registry says of it. It has no timers and does no I/O of its own. */
export class Decider {
  latest: Decision | undefined;
  /** Decisions were made for this workload before, but what was learned with them is gone. */
  hasLostMemory = false;
  /** Told of the load and the decisions, once the revision is this shard's. */
  recorder: Recorder | undefined;
  #record: RevisionRecord;
  #fleet: Fleet;
  #policy: Policy;
  #scaler: GuardedScaler;
  #unmanaged: UnmanagedFleet;
  /** Why the record's policy cannot be used. The scaler goes on collecting under the one before. */
  #problem: string | undefined;
  #settings: ShownSetting[] | undefined;
  readonly #taps = new Map<string, TapOutlet>();
  readonly #shard: string;
  readonly #log: Log;

  constructor(record: RevisionRecord, memory: Memory | undefined, shard: string, log: Log) {
    this.#shard = shard;
    this.#log = log;
    const kept = memory?.uid === record.uid ? memory : undefined;
    this.#record = record;
    this.#fleet = fleetOf(record);
    this.#policy = this.#readPolicy() ?? parsePolicy();
    this.#scaler = this.#restore(kept?.snapshot);
    this.#unmanaged = new UnmanagedFleet(kept?.fleet);
  }

  get record(): RevisionRecord {
    return this.#record;
  }

  /** The same list for as long as the policy is the same. */
  get settings(): ShownSetting[] {
    this.#settings ??= settingsOf(this.#record).settings;
    return this.#settings;
  }

  /** Whether any pod owes reports. */
  get hasReadyPods(): boolean {
    return this.#record.manager === 'NONE' ? this.#unmanaged.save().pods.length > 0 : this.#fleet.readyReplicas > 0;
  }

  /** Whether the next decisions can wait, as long as the reports say the same. A recording gets every one. */
  get isSteady(): boolean {
    return !this.#problem && this.#taps.size === 0 && this.#scaler.isSteady;
  }

  /** The time from the latest decision until its schedule asks for the next. */
  get scheduleDueInMs(): number {
    return this.#problem ? Infinity : this.#scaler.scheduleDueInMs;
  }

  /** Gives true where the policy or the workload is a new one. */
  update(record: RevisionRecord, nowMs: number): boolean {
    const { uid, annotations, defaults } = this.#record;
    this.#record = record;
    this.#fleet = fleetOf(record);
    const isSameWorkload = record.uid === uid;
    if (isSameWorkload && isDeepStrictEqual([annotations, defaults], [record.annotations, record.defaults]))
      return false;
    if (!isSameWorkload) [this.#unmanaged, this.hasLostMemory] = [new UnmanagedFleet(), false];
    this.#policy = this.#readPolicy() ?? this.#policy;
    this.#settings = undefined;
    this.#scaler = this.#restore(isSameWorkload ? this.#scaler.snapshot() : undefined);
    if (this.#problem) this.#taps.clear();
    if (this.#taps.size > 0) this.#send(this.#state(nowMs));
    return true;
  }

  /** Reports may have gone by unheard until now. The scaler sees the gap itself, but only in pods that it is told of. */
  resumeHearing(nowMs: number): void {
    this.#unmanaged.awaitPods(nowMs + this.#policy.windowMs);
  }

  observe(stat: Stat, atMs: number): Receipt {
    const receipt = this.#scaler.observe(stat, atMs);
    if (receipt === 'invalid') return receipt;
    if (receipt === 'accepted' || receipt === 'urgent') {
      this.#unmanaged.heard(stat.podName);
      this.recorder?.sawLatencies(stat.latencyCounts ?? [], atMs);
    }
    if (this.#taps.size > 0) this.#send({ kind: 'report', atMs, stat });
    return receipt;
  }

  decide(atMs: number): Decision {
    const known = this.#record.manager === 'NONE' ? this.#inferFleet(atMs) : this.#fleet;
    const fleet = this.hasLostMemory ? { ...known, hasRun: true } : known;
    const decision = this.#problem
      ? invalidPolicyDecision(this.#problem, fleet, this.latest)
      : this.#scaler.decide(fleet, atMs);
    if (this.#taps.size > 0) this.#send({ kind: 'decision', atMs, fleet, verdict: decision });
    this.latest = decision;
    const isScheduled = !this.#problem && this.#scaler.isScheduled;
    this.recorder?.decided(decision, { isScheduled, sidecarShare: this.#record.sidecarShare }, atMs);
    return decision;
  }

  /** Words cost more than the decision itself, so they are made only for one that is published or asked for. */
  word(latest: Decision, nowMs: number, sequence: number): DecisionRecord {
    const { namespace, name } = this.#record;
    const origin = { namespace, name, time: new Date(nowMs).toISOString(), sequence, shard: this.#shard };
    return Object.assign(
      origin,
      latest,
      this.#problem ? invalidPolicyReasoning(this.#problem) : this.#scaler.explain(),
    );
  }

  /** A twin to decide on, so that looking changes no later decision. It has no taps, and logs nothing again. */
  copy(): Decider {
    const twin = new Decider(this.#record, this.memory(), this.#shard, this.#log.child({}, { level: 'silent' }));
    twin.#unmanaged = this.#unmanaged.copy();
    return Object.assign(twin, { latest: this.latest, hasLostMemory: this.hasLostMemory });
  }

  memory(): Memory {
    const { uid, manager } = this.#record;
    return { uid, snapshot: this.#scaler.snapshot(), fleet: manager === 'NONE' ? this.#unmanaged.save() : undefined };
  }

  tap(key: string, open: () => TapOutlet, nowMs: number): void {
    const known = this.#taps.get(key);
    known?.renew();
    this.#dropExpiredTaps();
    if (known || this.#problem || this.#taps.size >= MOST_TAPS) return;
    const outlet = open();
    outlet.send(this.#state(nowMs));
    this.#taps.set(key, outlet);
  }

  /** A reader that is still there opens its tap again, with whoever owns the revision by then. */
  closeTaps(): void {
    this.#taps.clear();
  }

  #inferFleet(nowMs: number): Fleet {
    const registered = this.#record.replicas;
    // Pods with no sidecar send no reports, so the registered number is all there is to go by.
    if (!needsSidecar(this.#policy)) return { ...this.#fleet, readyReplicas: registered, readyPods: undefined };
    const { replicas, readyPods } = this.#unmanaged.update(this.#scaler.reportingPods(nowMs), registered, nowMs);
    const { routingControl, constraints } = this.#fleet;
    return { replicas, readyReplicas: readyPods.length, readyPods, troubledPods: [], routingControl, constraints };
  }

  #readPolicy(): Policy | undefined {
    try {
      this.#problem = undefined;
      return policyOf(this.#record);
    } catch (error) {
      if (!(error instanceof PolicyError)) throw error;
      this.#problem = error.message.slice(0, LONGEST_PROBLEM);
      this.#log.warn({ revision: revisionId(this.#record), error: this.#problem }, 'invalid policy; scale is kept');
      return undefined;
    }
  }

  #restore(snapshot: Uint8Array | undefined): GuardedScaler {
    const onSecond: SecondListener = (load, endMs) => this.recorder?.sawSecond(load, endMs);
    try {
      return openScaler(this.#policy, snapshot?.length ? snapshot : undefined, onSecond);
    } catch (error) {
      if (!(error instanceof SnapshotError)) throw error;
      this.#log.warn({ revision: revisionId(this.#record), error: error.message }, 'starting without its snapshot');
      this.hasLostMemory = true;
      return openScaler(this.#policy, undefined, onSecond);
    }
  }

  #state(atMs: number): TapEvent {
    const { annotations, defaults } = this.#record;
    return { kind: 'state', atMs, shard: this.#shard, annotations, defaults, snapshot: this.#scaler.snapshot() };
  }

  #send(event: TapEvent): void {
    this.#dropExpiredTaps();
    for (const outlet of this.#taps.values()) outlet.send(event);
  }

  #dropExpiredTaps(): void {
    for (const [key, { expired }] of this.#taps) if (expired) this.#taps.delete(key);
  }
}
