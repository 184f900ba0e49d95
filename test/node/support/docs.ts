// The tests take their commands from the docs, so the docs cannot drift from what works.
import { readFileSync } from 'node:fs';
import { PROJECT_ROOT, startProcess } from '@tidegate/testing';

/** The shell blocks under one heading of a page in `docs/`. */
function blocksOf(page: string, heading: string): string[] {
  const sections = readFileSync(`${PROJECT_ROOT}docs/${page}`, 'utf8').split(/^## /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  if (!section) throw new Error(`docs/${page} has no section "${heading}"`);
  return [...section.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block = '']) => block);
}

/** The one block under that heading that has this command in it. */
export function blockWith(page: string, heading: string, command: string): string {
  const [block, ...others] = blocksOf(page, heading).filter((each) => each.includes(command));
  if (!block || others.length > 0) throw new Error(`"${heading}" in docs/${page} needs one block with \`${command}\``);
  return block;
}

/** Runs commands from the project's root until one fails, ends those left in the background, and gives the output. */
export async function shell(commands: string): Promise<string> {
  const script = `trap 'for job in $(jobs -p); do kill $job 2>/dev/null || true; done' EXIT\n${commands}`;
  const env = { PATH: `${process.env.PATH}:${PROJECT_ROOT}node_modules/.bin` };
  const { code, stdout, stderr } = await startProcess('bash', ['-ec', script], { cwd: PROJECT_ROOT, env }).exited;
  if (code !== 0) throw new Error(`these commands failed:\n${commands}\n${stdout.slice(-3000)}${stderr.slice(-3000)}`);
  return stdout;
}
