import type { InferredFleet } from '@tidegate/protocol/shard';

const isBetween = (value: number, one: number, other: number): boolean =>
  Math.min(one, other) <= value && value <= Math.max(one, other);

/**
 * The fleet of a revision that no actuator describes. The pods that report are its ready pods, and
 * `replicas` follows the later of two signs: a new number in the registry, or pods coming and going.
 */
export class UnmanagedFleet {
  #replicas: number;
  #registeredReplicas: number;
  #pods: string[];
  /** Pods from before a spell in which we could hear nobody. They count as silent, not as gone. */
  readonly #unheard = new Set<string>();
  #unheardUntilMs = -Infinity;

  constructor(
    { replicas, registeredReplicas, pods }: InferredFleet = { replicas: 0, registeredReplicas: 0, pods: [] },
  ) {
    this.#replicas = replicas;
    this.#registeredReplicas = registeredReplicas;
    this.#pods = pods;
  }

  /** Keeps each pod that we knew until it is heard again, or until `untilMs`. */
  awaitPods(untilMs: number): void {
    for (const pod of this.#pods) this.#unheard.add(pod);
    this.#unheardUntilMs = untilMs;
  }

  heard(pod: string): void {
    if (this.#unheard.size > 0) this.#unheard.delete(pod);
  }

  update(reporting: string[], registeredReplicas: number, nowMs: number): { replicas: number; readyPods: string[] } {
    if (nowMs >= this.#unheardUntilMs) this.#unheard.clear();
    const pods = this.#unheard.size > 0 ? [...new Set([...reporting, ...this.#unheard])] : reporting;
    if (registeredReplicas !== this.#registeredReplicas) this.#replicas = this.#registeredReplicas = registeredReplicas;
    // While the pods are on their way to the number that we were told, that number stands.
    if (!isBetween(pods.length, this.#pods.length, this.#replicas)) this.#replicas = pods.length;
    this.#pods = pods;
    return { replicas: this.#replicas, readyPods: pods };
  }

  copy(): UnmanagedFleet {
    const twin = new UnmanagedFleet(this.save());
    for (const pod of this.#unheard) twin.#unheard.add(pod);
    twin.#unheardUntilMs = this.#unheardUntilMs;
    return twin;
  }

  save(): InferredFleet {
    return { replicas: this.#replicas, registeredReplicas: this.#registeredReplicas, pods: this.#pods };
  }
}
