import { parse } from 'yaml';
import type { Checkout } from '../support/checkout.ts';
import { addFacts, type Facts } from './surface.ts';

/** Its version is meant to rise from one release to the next. */
const UNPINNED_DEFAULTS = ['nats.image'];

/** Each value that the schema allows, with its types and choices, and its default from values.yaml. */
export function chartValuesOf(checkout: Checkout): Facts {
  const schema = JSON.parse(checkout.read('deploy/chart/values.schema.json'));
  const facts: Facts = {};

  function addSchema(path: string[], node): void {
    const {
      type = [],
      enum: choices = [],
      properties = {},
    } = node.$ref ? schema.definitions[node.$ref.split('/').at(-1)] : node;
    if (path.length > 0)
      addFacts(facts, path.join('.'), ...[type].flat(), ...choices.map((choice) => `takes ${choice}`));
    for (const [name, property] of Object.entries(properties)) addSchema([...path, name], property);
  }

  function addDefaults(path: string[], value: unknown): void {
    if (value?.constructor === Object) {
      for (const [name, inner] of Object.entries(value)) addDefaults([...path, name], inner);
    } else if (String(value) && !UNPINNED_DEFAULTS.includes(path.join('.'))) {
      addFacts(facts, path.join('.'), `default ${value}`);
    }
  }

  addSchema([], schema);
  addDefaults([], parse(checkout.read('deploy/chart/values.yaml')));
  return facts;
}
