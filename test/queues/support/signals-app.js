// Does as the files in a folder say. It listens after the milliseconds in `start-ms`, uses a little CPU while `busy`
// exists, and its first copy gives the number in `waiting` as a gauge.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const REPLY_MS = 200;
/** 8% of a core, which even a starved machine can give. */
const SPIN = { everyMs: 250, cpuMs: 20 };

const file = (name) => `${process.argv[2]}/${name}`;
const numberIn = (name) => (existsSync(file(name)) ? Number(readFileSync(file(name), 'utf8')) : 0);

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

setInterval(() => {
  const untilMs = existsSync(file('busy')) ? cpuMs() + SPIN.cpuMs : 0;
  while (cpuMs() < untilMs);
}, SPIN.everyMs);

const server = createServer(({ url }, response) => {
  if (url !== '/own-metrics') setTimeout(() => response.end('done'), REPLY_MS);
  else response.end(`waiting ${process.env.TIDEGATE_REPLICA === 'app-1' ? numberIn('waiting') : 0}\n`);
});
setTimeout(() => server.listen(Number(process.env.PORT), '127.0.0.1'), numberIn('start-ms'));
