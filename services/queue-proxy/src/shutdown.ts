import { type DrainSettings, type Gate, whenDrained } from '@tidegate/proxy';
import { type Log, pause } from '@tidegate/runtime';
import type { Readiness } from './readiness.ts';

/** The kubelet runs all preStop hooks at once, so the app's may come a moment before ours. */
const HOOK_SKEW_MS = 2000;
const HOOK_POLL_MS = 20;
/** A drain that no SIGTERM follows within this time was a stray call. */
const LAPSE_MS = 30_000;
/** The hooks end this soon after a probe, which leaves most of its period for the app and the sidecar to exit. */
const HOOKS_AFTER_PROBE_MS = 100;

export interface ShutdownOptions {
  gate: Gate;
  settings: DrainSettings;
  readiness: Pick<Readiness, 'isBetweenProbes'>;
  /** Reports should say so and clients be asked to reconnect, or no longer. */
  setDraining(draining: boolean): void;
  log: Log;
}

/** The drain, which a preStop hook may start and SIGTERM makes final. */
export class Shutdown {
  terminating = false;
  /** A hook's drain is over, so Kubernetes has taken the pod out of its Services and is stopping the app. */
  hasReleasedApp = false;
  #drain: { sinceMs: number; done: Promise<boolean> } | undefined;
  readonly #options: ShutdownOptions;

  constructor(options: ShutdownOptions) {
    this.#options = options;
  }

  get isDraining(): boolean {
    return this.#drain !== undefined;
  }

  /** For the sidecar's hook. It cuts nothing off, and lapses. Gives false if time ran out. */
  begin(): Promise<boolean> {
    if (this.#drain) return this.#drain.done;
    const { log, setDraining, readiness } = this.#options;
    const done = this.#start(performance.now(), () => readiness.isBetweenProbes(HOOKS_AFTER_PROBE_MS));
    void done.then(() => {
      this.hasReleasedApp = true;
      setTimeout(() => {
        if (this.terminating) return;
        log.warn('no SIGTERM followed the drain, so it has lapsed');
        this.#drain = undefined;
        this.hasReleasedApp = false;
        setDraining(false);
      }, LAPSE_MS).unref();
    });
    return done;
  }

  /** For the app's hook, which also runs when only the app is restarted. */
  async follow(): Promise<void> {
    const deadlineMs = performance.now() + HOOK_SKEW_MS;
    while (!this.#drain && performance.now() < deadlineMs) await pause(HOOK_POLL_MS);
    await this.#drain?.done;
  }

  /** For SIGTERM. Quiet that a hook has already waited for counts. */
  terminate(): Promise<boolean> {
    this.terminating = true;
    return this.#start(this.#drain?.sinceMs);
  }

  #start(sinceMs = performance.now(), mayEnd?: () => boolean): Promise<boolean> {
    const { gate, settings, setDraining, log } = this.#options;
    log.info({ inFlight: gate.meter.inFlight }, 'draining');
    setDraining(true);
    this.#drain = { sinceMs, done: whenDrained(() => [gate], { ...settings, mayEnd }, sinceMs) };
    return this.#drain.done;
  }
}
