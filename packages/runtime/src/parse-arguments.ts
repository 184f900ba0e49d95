import { parseArgs } from 'node:util';
import { InputError, nearest, quote, readValue } from '@tidegate/base';
import type { Command } from './command.ts';
import { environmentName, type Flag, type Flags, type FlagValues, logFlags } from './flags.ts';

/** A flag's text, and how the user spelled the flag. */
interface Given {
  text: string;
  spelling: string;
}

const spellingsOf = ({ name, aliases = [] }: Flag) => [name, ...aliases];

function tokenize(all: Flag[], args: string[]) {
  const byName = new Map(all.flatMap((each) => spellingsOf(each).map((name) => [name, each] as const)));
  const options = Object.fromEntries(
    [...byName].map(([name, { kind, short }]) => [
      name,
      { type: kind === 'switch' ? 'boolean' : 'string', ...(short && { short }) } as const,
    ]),
  );
  // Strict mode would refuse `--target-burst-capacity -1`, and its messages suggest nothing.
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });

  const given = new Map<Flag, Given[]>();
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === 'option-terminator') return { given, positionals, rest: args.slice(token.index + 1) };
    if (token.kind === 'positional') {
      positionals.push(token.value);
      continue;
    }
    const known = byName.get(token.name);
    if (!known) {
      throw new InputError(
        `unknown flag ${quote(token.rawName)}; did you mean --${nearest(token.name, [...byName.keys()])}?`,
      );
    }
    const text = token.value ?? (known.kind === 'switch' ? 'true' : undefined);
    if (text === undefined || (!token.inlineValue && text.startsWith('--'))) {
      throw new InputError(`${token.rawName} needs a value: ${known.type.expected}`);
    }
    given.set(known, [...(given.get(known) ?? []), { text, spelling: token.rawName }]);
  }
  return { given, positionals, rest: [] };
}

function fromEnvironment({ name, kind }: Flag, environment: NodeJS.ProcessEnv): Given[] {
  const spelling = environmentName(name);
  const whole = environment[spelling]?.trim();
  if (!whole) return [];
  return (kind === 'repeated' ? whole.split(/\s+/) : [whole]).map((text) => ({ text, spelling }));
}

function flagValue(flag: Flag, given: Given[]): unknown {
  const read = given.map(({ text, spelling }) => readValue(flag.type, text, spelling));
  if (flag.kind === 'repeated') return read;
  if (read.length > 0) return read.at(-1);
  if (flag.kind === 'required') {
    throw new InputError(`--${flag.name} ${flag.type.placeholder} is required (or set ${environmentName(flag.name)})`);
  }
  return flag.default === undefined ? undefined : readValue(flag.type, flag.default, `--${flag.name}`);
}

function checkPositionals({ positionals: names = [], takesRest }: Command, positionals: string[]): void {
  const missing = names.filter((name) => !name.startsWith('['))[positionals.length];
  if (missing) throw new InputError(`${missing} is missing`);
  const extra = names.at(-1)?.includes('…') ? undefined : positionals[names.length];
  if (extra === undefined) return;
  throw new InputError(`unexpected argument ${quote(extra)}${takesRest ? '; put the command to run after --' : ''}`);
}

/** @throws InputError */
export function parseArguments(command: Command, args: string[], environment: NodeJS.ProcessEnv) {
  const all = [...Object.values({ ...command.flags, ...logFlags }), ...(command.policy?.flags ?? [])];
  const { given, positionals, rest } = tokenize(all, args);
  if (!command.takesRest) positionals.push(...rest.splice(0));
  checkPositionals(command, positionals);

  const givenFor = (flag: Flag) => given.get(flag) ?? fromEnvironment(flag, environment);
  const read = <Table extends Flags>(table: Table) =>
    Object.fromEntries(
      Object.entries(table).map(([property, flag]) => [property, flagValue(flag, givenFor(flag))]),
    ) as FlagValues<Table>;
  const annotations =
    command.policy?.annotationsFrom((flag) => ({
      value: flagValue(flag, givenFor(flag)),
      text: givenFor(flag).at(-1)?.text,
    })) ?? {};
  return { flags: read(command.flags), logging: read(logFlags), positionals, rest, annotations };
}
