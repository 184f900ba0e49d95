import type { Reason } from '../decision.ts';

/** A rule that moved the number of pods, or pinned it. */
export interface Ruling {
  reason: Reason;
  replicas: number;
  describe(): string;
}

/** A number of pods on its way through the guard's rules, with the rules that bound it. */
export class Wish {
  readonly rulings: Ruling[] = [];

  constructor(public replicas: number) {}

  exactly(replicas: number, reason: Reason, describe: () => string): void {
    this.replicas = replicas;
    this.rulings.push({ reason, replicas, describe });
  }

  atLeast(replicas: number, reason: Reason, describe: () => string): void {
    if (this.replicas < replicas) this.exactly(replicas, reason, describe);
  }

  atMost(replicas: number, reason: Reason, describe: () => string): void {
    if (this.replicas > replicas) this.exactly(replicas, reason, describe);
  }
}
