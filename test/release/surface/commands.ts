import type { Checkout } from '../support/checkout.ts';
import type { Facts } from './surface.ts';

const COMMAND = /^ {2}([a-z-]+) {2,}\S/gm;
const FLAG = /^ {2}(?:(-\w), )?(--[\w-]+)(?: (.+))?\n((?: {6}.*\n)+)/gm;

/** Of a default that is told in a sentence, only the figures count, so that it can be reworded. */
function defaultsIn(help: string): string[] {
  const text = /Default: (.*?)\.(?: Also --.*)?$/.exec(help)?.[1] ?? '';
  const words = text.split(/[,;]? /);
  return words.length === 1 ? words.filter(Boolean) : words.filter((word) => /\d/.test(word));
}

function flagFacts(short: string | undefined, placeholder: string | undefined, help: string): string[] {
  const choices = placeholder && /^[\w-]+(\|[\w-]+)+$/.test(placeholder) ? placeholder.split('|') : [];
  const aliases = / Also (--.*)\.$/.exec(help)?.[1].split(', ') ?? [];
  return [
    placeholder ? 'value' : 'switch',
    // That a required flag becomes optional is an addition.
    ...(help.includes('Required.') ? [] : ['optional']),
    ...(help.includes('May be repeated.') ? ['repeatable'] : []),
    ...[...(short ? [short] : []), ...aliases].map((name) => `also ${name}`),
    ...choices.map((choice) => `takes ${choice}`),
    ...defaultsIn(help).map((value) => `default ${value}`),
  ];
}

/** From `--help`, which is made from the same table as the parser. */
export async function commandsOf(checkout: Checkout): Promise<Facts> {
  const facts: Facts = {};
  const commands = [...(await checkout.run(['--help'])).matchAll(COMMAND)].map(([, name]) => name);
  const readRemaining = async () => {
    for (let command = commands.pop(); command; command = commands.pop()) {
      facts[command] = [];
      for (const [, short, name, placeholder, help] of (await checkout.run([command, '--help'])).matchAll(FLAG)) {
        facts[`${command} ${name}`] = flagFacts(short, placeholder, help.trim().replace(/\s+/g, ' '));
      }
    }
  };
  await Promise.all([readRemaining(), readRemaining()]);
  return facts;
}
