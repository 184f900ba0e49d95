// One container's life, as the kubelet leads it: start, probe, restart, stop.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@tidegate/base';
import type { Resource } from '../api.ts';
import { runHandler, type Target } from './handlers.ts';

/** Until a probe first passes it is tried this often, whatever its period, to keep the tests short. */
const EAGER_PROBE_MS = 200;
const RESTART_DELAY_MS = 1000;
/** What the kubelet leaves between SIGTERM and SIGKILL, even when the grace period has run out. */
const MINIMUM_GRACE_MS = 2000;

export interface ContainerOptions {
  restartPolicy: string;
  gracePeriodMs: number;
  onChange(): void;
  record(event: string): void;
}

export const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => {});

export class Container {
  isStarted = false;
  isReady = false;
  /** Set once it has exited and will not be restarted. */
  exitCode?: number;
  #restartCount = 0;
  #state: Resource = { waiting: { reason: 'PodInitializing' } };
  #running?: { child: ChildProcess; target: Target; ended: AbortSignal; exited: Promise<unknown> };
  readonly #stopping = new AbortController();
  readonly #options: ContainerOptions;

  constructor(
    readonly spec: Resource,
    options: ContainerOptions,
  ) {
    this.#options = options;
  }

  get status(): Resource {
    const { name, image } = this.spec;
    const progress = { started: this.isStarted, ready: this.isReady, restartCount: this.#restartCount };
    return { name, image, imageID: image, state: this.#state, ...progress };
  }

  /** Resolves when the container has exited for good. */
  async run(target: Target, command: string[]): Promise<void> {
    const { restartPolicy, onChange } = this.#options;
    const stopping = this.#stopping.signal;
    while (!stopping.aborted) {
      const code = await this.#runOnce(target, command);
      const restarts = restartPolicy === 'Always' || (restartPolicy === 'OnFailure' && code !== 0);
      if (!restarts || stopping.aborted) this.exitCode = code;
      onChange();
      if (this.exitCode !== undefined) return;
      await pause(RESTART_DELAY_MS, stopping);
      this.#restartCount++;
    }
  }

  /** Reports it running and ready, with no process. */
  pretend(): void {
    this.isStarted = this.isReady = true;
    this.#state = { running: { startedAt: new Date().toISOString() } };
  }

  /** Runs the preStop hook, waits for `turn`, and sends SIGTERM; SIGKILL follows when the grace period ends. */
  stop(gracePeriodMs: number, turn?: Promise<unknown>): Promise<void> {
    this.#stopping.abort();
    return this.#terminate(gracePeriodMs, turn);
  }

  signal(signal: NodeJS.Signals): void {
    if (this.#running) signalContainer(this.#running.child, signal);
  }

  kill(): void {
    this.#stopping.abort();
    this.signal('SIGKILL');
  }

  async #runOnce(target: Target, command: string[]): Promise<number> {
    const child = target.launch(command);
    const life = new AbortController();
    const exited = once(child, 'exit');
    const startedAt = new Date().toISOString();
    this.#running = { child, target, ended: life.signal, exited };
    this.#state = { running: { startedAt } };
    this.#options.record('started');
    void this.#supervise(target, life.signal);

    const [code, signal] = await exited;
    life.abort();
    const exitCode = code ?? 128 + constants.signals[signal as NodeJS.Signals];
    this.#running = undefined;
    this.isStarted = this.isReady = false;
    this.#state = { terminated: { exitCode, startedAt, finishedAt: new Date().toISOString() } };
    this.#options.record(`exited ${exitCode}`);
    return exitCode;
  }

  async #supervise(target: Target, ended: AbortSignal): Promise<void> {
    const { startupProbe, readinessProbe, livenessProbe } = this.spec;
    const { onChange, record, gracePeriodMs } = this.#options;
    // Only readiness is still probed while a pod terminates.
    const untilStopping = AbortSignal.any([ended, this.#stopping.signal]);
    const restart = (probe: string, failure: string) => {
      record(`${probe} probe failed: ${failure}`);
      return this.#terminate(gracePeriodMs);
    };

    if (startupProbe) {
      for await (const failure of verdicts(startupProbe, target, untilStopping)) {
        if (failure) return restart('startup', failure);
        break;
      }
    }
    if (untilStopping.aborted) return;
    this.isStarted = true;
    this.isReady = !readinessProbe;
    onChange();

    const followReadiness = async () => {
      for await (const failure of verdicts(readinessProbe, target, ended)) {
        record(failure ? `not ready: ${failure}` : 'ready');
        this.isReady = !failure;
        onChange();
      }
    };
    if (readinessProbe) void followReadiness();
    if (livenessProbe) {
      for await (const failure of verdicts(livenessProbe, target, untilStopping)) {
        if (failure) return restart('liveness', failure);
      }
    }
  }

  async #terminate(gracePeriodMs: number, turn?: Promise<unknown>): Promise<void> {
    if (!this.#running) return;
    const { child, target, ended, exited } = this.#running;
    const deadlineMs = performance.now() + gracePeriodMs;
    const remainingMs = () => Math.max(0, Math.round(deadlineMs - performance.now()));
    const { record } = this.#options;

    const hook = this.spec.lifecycle?.preStop;
    if (hook) {
      record('preStop began');
      const cutOff = new AbortController();
      void pause(remainingMs(), ended).then(() => cutOff.abort());
      await runHandler(hook, target, 'kube-lifecycle/1.34', cutOff.signal).then(
        () => record('preStop ended'),
        (error) => record(`preStop failed: ${messageOf(error)}`),
      );
    }
    if (turn) await Promise.race([turn, pause(remainingMs(), ended)]);
    if (child.kill('SIGTERM')) record('SIGTERM');
    await pause(Math.max(remainingMs(), MINIMUM_GRACE_MS), ended);
    if (signalContainer(child, 'SIGKILL')) record('SIGKILL');
    await exited;
  }
}

/** Killing a real container's first process also ends its children, such as the sidecar under its Perl script. */
function signalContainer(first: ChildProcess, signal: NodeJS.Signals): boolean {
  const isRunning = first.exitCode === null && first.signalCode === null;
  const killChildren = `kill -KILL $(cat /proc/${first.pid}/task/${first.pid}/children)`;
  if (signal === 'SIGKILL' && isRunning) spawnSync('sh', ['-c', killChildren]);
  return first.kill(signal);
}

/** Yields each change of a probe's verdict: why it fails, or '' when it passes. */
async function* verdicts(probe: Resource, target: Target, signal: AbortSignal): AsyncGenerator<string> {
  const periodMs = probe.periodSeconds * 1000;
  await pause((probe.initialDelaySeconds ?? 0) * 1000, signal);
  let hasPassed = false;
  let isPassing: boolean | undefined;
  let failingSinceMs: number | undefined;
  while (!signal.aborted) {
    const beganMs = performance.now();
    const timeout = AbortSignal.timeout(probe.timeoutSeconds * 1000);
    const failure = await runHandler(probe, target, 'kube-probe/1.34', timeout).then(() => '', messageOf);
    if (signal.aborted) return;
    hasPassed ||= !failure;
    failingSinceMs = failure ? (failingSinceMs ?? beganMs) : undefined;
    // The threshold is turned into time, so that eager probing does not use it up. The kubelet's first probe
    // comes up to a period after the start.
    const toleratedMs = (probe.failureThreshold - (hasPassed ? 1 : 0)) * periodMs;
    const isSettled = failingSinceMs === undefined || beganMs - failingSinceMs >= toleratedMs;
    if (isSettled && isPassing !== !failure) {
      isPassing = !failure;
      yield failure;
    }
    await pause(hasPassed ? periodMs : EAGER_PROBE_MS, signal);
  }
}
