import { nearest, quote } from '@tidegate/base';
import { print, runCommand } from '@tidegate/runtime';
import manifest from '../package.json' with { type: 'json' };
import { catalog } from './catalog.ts';

const entries = Object.values(catalog).flat();

function overview(): string {
  const groups = Object.entries(catalog).map(([title, group]) =>
    [`${title}:`, ...group.map(({ name, summary }) => `  ${name.padEnd(15)}${summary}`)].join('\n'),
  );
  return [
    'Tidegate scales a service on the requests that it has in flight, and explains every decision.',
    'Usage: tidegate COMMAND [flags]',
    ...groups,
    "Start with 'tidegate demo'. Each command has its own --help.",
  ].join('\n\n');
}

async function main([first, ...args]: string[]): Promise<void> {
  if (first === 'help' && args[0]) return main([args[0], '--help']);
  if (first === '--version' || first === 'version') return print(manifest.version);
  if (first === '--help' || first === '-h' || first === 'help') return print(overview());

  const known = entries.find(({ name }) => name === first);
  if (known) return runCommand((await known.load()).command, args);

  const names = entries.map(({ name }) => name);
  const complaint = first && `tidegate: unknown command ${quote(first)}; did you mean ${nearest(first, names)}?`;
  process.stderr.write(`${complaint || overview()}\n`);
  process.exitCode = 2;
}

await main(process.argv.slice(2));
