import { count, figure } from '@tidegate/base';
import type { Policy } from '../policy/policy.ts';

/** A load with the unit of the policy's metric. */
export const describeLoad = (load: number, { metric }: Policy): string =>
  metric === 'rps' ? `${count(load, 'request')} a second` : `${figure(load)} in flight`;
