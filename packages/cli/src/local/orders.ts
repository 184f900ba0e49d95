// What `set` and `restart` ask of a live run, and how the run answers.
import type { ProcessBackend, RolloutProgress } from '@tidegate/actuator/process';
import { messageOf } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import { z } from 'zod';
import { changeAnnotations } from './annotations.ts';

const orderSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('set'), set: z.record(z.string(), z.string()), unset: z.array(z.string()) }),
  z.strictObject({ kind: z.enum(['restart', 'tell']) }),
]);

export type Order = z.infer<typeof orderSchema>;

/** The run as it is after an order. */
export interface RunState {
  annotations: Annotations;
  replicas: number;
  rollout: RolloutProgress;
}

export type Answer = RunState | { refusal: string };

export function answerOrder(backend: ProcessBackend, given: unknown): Answer {
  const { data: order } = orderSchema.safeParse(given);
  if (!order) return { refusal: "the run does not understand that; use the same release of 'tidegate' for both" };
  try {
    if (order.kind === 'set') backend.changePolicy(changeAnnotations(backend.annotations, order));
    if (order.kind === 'restart') backend.restart();
  } catch (error) {
    return { refusal: messageOf(error) };
  }
  return { annotations: backend.annotations, replicas: backend.replicas, rollout: backend.rollout };
}
