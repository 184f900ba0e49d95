import { isDeepStrictEqual } from 'node:util';
import type { Checkout } from '../support/checkout.ts';
import type { Facts } from './surface.ts';

const [OURS, KNATIVE, OPERATOR] = ['tidegate.dev/', 'autoscaling.knative.dev/', '--default '];

/** Each key takes at least one of these, and each choice of a key is here. */
const SAMPLES = [
  ...[
    '2',
    '250',
    '2000',
    '-1',
    '1m30s',
    '25%',
    '128Mi',
    'none',
    'true',
    '/health,/ready',
    'nats://queues.invalid:4222/a/b',
  ],
  ...['adaptive', 'knative', 'concurrency', 'rps', 'linear', 'weighted-exponential', 'weightedExponential'],
  ...['enforce', 'shadow', 'named-port', 'redirect', '127.0.0.1', '::1', 'pod-ipv4', 'pod-ipv6'],
];
/** Without it, no `queue-uri` is valid. */
const BASE_DEFAULTS = { 'seconds-to-process-one-job': '7' };

function documentedNames(checkout: Checkout): string[] {
  const reference = checkout.read('docs/policy.md');
  const keys = [...reference.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, key]) => key);
  const knative = [...reference.matchAll(/`…\/([\w-]+)`/g)].map(([, name]) => KNATIVE + name);
  return [...keys.map((key) => OURS + key), ...knative, ...keys.map((key) => OPERATOR + key)];
}

const show = (value: unknown) => (typeof value === 'object' ? Object.values(value).join(' ') : String(value));

/** What `parsePolicy` makes of each name. It cannot list them, so they come from a release's facts or from the docs. */
export async function annotationsOf(checkout: Checkout, released?: Facts): Promise<Facts> {
  const { parsePolicy, PolicyError } = await checkout.import('core');
  const valuesOf = ({ settings, ...values }) => Object.entries(values).filter(([, value]) => value !== undefined);
  const base = parsePolicy({}, { defaults: BASE_DEFAULTS });

  function effectsOf(name: string, text: string): string[] {
    try {
      const policy = name.startsWith(OPERATOR)
        ? parsePolicy({}, { defaults: { ...BASE_DEFAULTS, [name.slice(OPERATOR.length)]: text } })
        : parsePolicy({ [name]: text }, { defaults: BASE_DEFAULTS });
      const changed = valuesOf(policy).filter(([property, value]) => !isDeepStrictEqual(value, base[property]));
      if (changed.length === 0) return [`takes ${text}`];
      return changed.map(
        ([property, value]) => `${text} sets ${property}${show(value) === text ? '' : ` to ${show(value)}`}`,
      );
    } catch (error) {
      if (error instanceof PolicyError) return [];
      throw error;
    }
  }

  const facts: Facts = {};
  for (const name of released ? Object.keys(released) : documentedNames(checkout)) {
    const effects = SAMPLES.flatMap((text) => effectsOf(name, text));
    if (effects.length > 0) facts[name] = effects;
    else if (!released && name.startsWith(OPERATOR)) throw new Error(`no sample is a value for ${name}; add one`);
  }
  for (const [property, value] of valuesOf(parsePolicy())) facts[`Policy.${property}`] = [`default ${show(value)}`];
  return facts;
}
