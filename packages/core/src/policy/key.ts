import type { ValueType } from '@tidegate/base';

export const POLICY_PREFIX = 'tidegate.dev/';
export const KNATIVE_PREFIX = 'autoscaling.knative.dev/';

export interface PolicyKey<T = unknown> {
  /** The annotation is `tidegate.dev/<name>`, and the flag `--<name>`. */
  name: string;
  type: ValueType<T>;
  /** As a user would write it. Without one, the value is `undefined` unless set. */
  default?: string;
  /** What an unset key means, where that depends on other keys. */
  whenUnset?: string;
  help: string;
  /** Names under `autoscaling.knative.dev/` that mean the same; an earlier one wins. */
  knative?: readonly string[];
  /** Flags of `kn` that mean the same. */
  flagAliases?: readonly string[];
  /**
   * `template`: the sidecar reads it at start, so on Kubernetes it belongs on the pod template.
   * `operator`: it is allowed only among the operator's defaults.
   */
  placement?: 'template' | 'operator';
  /** It may also be set for a further queue or query, as `<name>.<label>`. */
  takesLabel?: true;
}

export type PolicyKeys = Record<string, PolicyKey>;

export type ValuesOf<Keys> = {
  readonly [Property in keyof Keys]: Keys[Property] extends { type: ValueType<infer T> }
    ? Keys[Property] extends { default: string }
      ? T
      : T | undefined
    : never;
};
