import type { Command } from './command.ts';
import { type Flag, logFlags } from './flags.ts';

const WIDTH = 100;

/** Breaks text into lines that fit a terminal, each starting with `indent`. */
export function wrap(text: string, indent = '', width = WIDTH): string {
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

function describeFlag({ name, short, aliases = [], type, kind, help, default: fallback, whenUnset }: Flag): string {
  const unset = whenUnset ?? (kind === 'switch' ? undefined : fallback);
  const notes = [
    kind === 'required' && 'Required.',
    kind === 'repeated' && 'May be repeated.',
    unset && `Default: ${unset}.`,
    aliases.length > 0 && `Also ${aliases.map((alias) => `--${alias}`).join(', ')}.`,
  ];
  const heading = `  ${short ? `-${short}, ` : ''}--${name}${kind === 'switch' ? '' : ` ${type.placeholder}`}`;
  return `${heading}\n${wrap([help, ...notes].filter(Boolean).join(' '), '      ')}`;
}

export function commandHelp(command: Command): string {
  const section = (title: string, lines: string[]) => (lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : []);
  const usage = command.usage ?? [...(command.positionals ?? []), '[flags]'].join(' ');
  return [
    `Usage: tidegate ${command.name} ${usage}`,
    ...command.description.split(/\n\s*\n/).map((paragraph) => wrap(paragraph)),
    ...section('Examples', command.examples?.map((example) => `  ${example}`) ?? []),
    ...section('Flags', Object.values({ ...command.flags, ...logFlags }).map(describeFlag)),
    ...section('Policy', command.policy?.flags.map(describeFlag) ?? []),
    'Every flag has an environment variable: --log-level is TIDEGATE_LOG_LEVEL.',
  ].join('\n\n');
}
