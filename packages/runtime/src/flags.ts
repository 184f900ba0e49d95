import { type ValueType, values } from '@tidegate/base';
import type { PolicyKey } from '@tidegate/core/policy';
import { address } from './address.ts';

export interface Flag<Value = unknown> {
  name: string;
  type: ValueType<unknown>;
  help: string;
  kind: 'single' | 'required' | 'repeated' | 'switch';
  /** As a user would write it. */
  default?: string;
  /** Describes the default where it is not a value. */
  whenUnset?: string;
  short?: string;
  aliases?: readonly string[];
  /** Never set: it carries the type of the parsed value. */
  value?: Value;
}

export type Flags = Record<string, Flag>;

export type FlagValues<Table> = { [Property in keyof Table]: Table[Property] extends Flag<infer V> ? V : never };

type Extras = Pick<Flag, 'short' | 'aliases' | 'whenUnset'>;

export const flag = {
  withDefault<T>(name: string, type: ValueType<T>, fallback: string, help: string, extras?: Extras): Flag<T> {
    return { name, type, help, kind: 'single', default: fallback, ...extras };
  },
  optional<T>(name: string, type: ValueType<T>, help: string, extras?: Extras): Flag<T | undefined> {
    return { name, type, help, kind: 'single', ...extras };
  },
  required<T>(name: string, type: ValueType<T>, help: string, extras?: Extras): Flag<T> {
    return { name, type, help, kind: 'required', ...extras };
  },
  /** In its environment variable, the values have white space between them. */
  repeated<T>(name: string, type: ValueType<T>, help: string, extras?: Extras): Flag<T[]> {
    return { name, type, help, kind: 'repeated', ...extras };
  },
  switch(name: string, help: string, extras?: Extras): Flag<boolean> {
    return { name, type: values.boolean, help, kind: 'switch', default: 'false', ...extras };
  },
  /** A policy key as a plain flag, for a service that is told its values directly. */
  fromPolicy<Key extends PolicyKey>(
    key: Key,
  ): Flag<Key['type'] extends ValueType<infer T> ? (Key extends { default: string } ? T : T | undefined) : never> {
    const { name, type, help, whenUnset, flagAliases } = key;
    const kind = type === values.boolean ? 'switch' : 'single';
    return { name, type, help, kind, default: key.default, whenUnset, aliases: flagAliases };
  },
};

export const environmentName = (flagName: string): string => `TIDEGATE_${flagName.toUpperCase().replaceAll('-', '_')}`;

export const adminFlag = flag.withDefault('admin', address, '127.0.0.1:0', 'Serves /healthz, /readyz and /metrics.');

export const jsonFlag = flag.switch('json', 'Print JSON, one line for each item.');

/** Every command has these. */
export const logFlags = {
  logLevel: flag.withDefault(
    'log-level',
    values.oneOf(['debug', 'info', 'warn', 'error', 'silent']),
    'info',
    'The least severe messages to write to stderr.',
  ),
  logFormat: flag.optional('log-format', values.oneOf(['json', 'text']), 'How to write them.', {
    whenUnset: 'json for a service whose stderr is not a terminal, else text',
  }),
};
