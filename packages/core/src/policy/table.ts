import type { PolicyKey, ValuesOf } from './key.ts';
import { kubernetesKeys } from './kubernetes-keys.ts';
import { objectiveKeys } from './objective-keys.ts';
import { queueKeys } from './queue-keys.ts';
import { scalingKeys } from './scaling-keys.ts';
import { scheduleKeys } from './schedule-keys.ts';
import { signalKeys } from './signal-keys.ts';
import { trafficKeys } from './traffic-keys.ts';

/** The one table behind annotations, flags, validation and the reference page. */
export const policyTable = {
  ...scalingKeys,
  ...objectiveKeys,
  ...signalKeys,
  ...queueKeys,
  ...scheduleKeys,
  ...trafficKeys,
  ...kubernetesKeys,
};

export const policyKeys: readonly PolicyKey[] = Object.values(policyTable);

export type Annotations = Readonly<Record<string, string>>;

/** A key that somebody set. */
export interface Setting {
  key: string;
  text: string;
  /** The annotation as it was spelled, or `operator default`. */
  origin: string;
}

export const OPERATOR_DEFAULT = 'operator default';

export type PolicyValues = ValuesOf<typeof policyTable>;

export type Policy = PolicyValues & {
  /** The keys of each further queue or query, by its label. */
  readonly labelled?: ReadonlyMap<string, Partial<PolicyValues>>;
  readonly settings: readonly Setting[];
  /** A sentence for each annotation that was ignored although it looks like a policy key, such as a bare `target`. */
  readonly warnings?: readonly string[];
};
