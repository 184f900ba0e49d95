// Whether `simulate` reads a long log in bounded memory, and in time that is linear in its length.
//
// Method: a day of traffic is generated into the real command's stdin, at a tenth of the length and at the full length.
// The command's CPU time is taken when its first line appears, which ends the reading, and again at its exit, after it
// has run its three policies. The peer is Node splitting the same lines with readline, and doing nothing with them.
// LOG_LINES sets the full length, and LOG_FORMATS which of nginx, envoy, json and csv to run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { DAY_MS } from '@tidegate/base';
import { PROJECT_ROOT } from '@tidegate/testing';

const LINES = Number(process.env.LOG_LINES ?? 10e6);
const LINES_A_CHUNK = 500;
const START_MS = Date.UTC(2026, 2, 9);

const clock = (atMs: number) => new Date(atMs).toISOString();
const FORMATS = {
  nginx: (atMs, tookMs, id) =>
    `192.0.2.${id % 250} - - [09/Mar/2026:${clock(atMs).slice(11, 19)} +0000] "GET /item/${id} HTTP/1.1" 200 512 "-" "shop-app/3.1" ${(tookMs / 1000).toFixed(3)}`,
  envoy: (atMs, tookMs, id) =>
    `[${clock(atMs - tookMs)}] "GET /item/${id} HTTP/1.1" 200 - 0 512 ${tookMs} ${tookMs} "-" "shop-app/3.1" "r${id}" "shop" "192.0.2.9:80"`,
  json: (atMs, tookMs, id) =>
    `{"ts":${atMs / 1000},"request":{"method":"GET","uri":"/item/${id}"},"duration":${tookMs / 1000},"status":200}`,
  csv: (atMs, tookMs, id) => `${id === 0 ? 'time,duration_ms\n' : ''}${clock(atMs - tookMs)},${tookMs}`,
};

function* generate(format: string, lines: number) {
  for (let first = 0; first < lines; first += LINES_A_CHUNK) {
    let chunk = '';
    for (let id = first; id < Math.min(lines, first + LINES_A_CHUNK); id++) {
      chunk += `${FORMATS[format](START_MS + Math.floor((id * DAY_MS) / lines), 20 + ((id * 7919) % 400), id)}\n`;
    }
    yield chunk;
  }
}

/** Loaded into the child, to report on descriptor 3 what it has used at its first output and at its exit. */
const METER = `
  import { writeSync } from 'node:fs';
  const note = () => writeSync(3, JSON.stringify(process.resourceUsage()) + '\\n');
  const { write } = process.stdout;
  process.stdout.write = (...parts) => (note(), (process.stdout.write = write).apply(process.stdout, parts));
  process.on('exit', note);`;

async function measure(args: string[], format: string, lines: number) {
  const meter = `data:text/javascript,${encodeURIComponent(METER)}`;
  const child = spawn(process.execPath, ['--import', meter, ...args], { stdio: ['pipe', 'pipe', 'inherit', 'pipe'] });
  const [output, notes, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stdio[3] as Readable),
    once(child, 'exit'),
    pipeline(Readable.from(generate(format, lines)), child.stdin),
  ]);
  if (code !== 0 || !output.includes(lines.toLocaleString('en'))) throw new Error(`not every line was read: ${output}`);
  const [read, all] = notes
    .trim()
    .split('\n')
    .map((note) => JSON.parse(note));
  const seconds = ({ userCPUTime, systemCPUTime }) => (userCPUTime + systemCPUTime) / 1e6;
  return { readSeconds: seconds(read), seconds: seconds(all), peakMegabytes: (all.maxRSS * 1024) / 1e6 };
}

const SIMULATE = [
  `${PROJECT_ROOT}packages/cli/bin/tidegate.js`,
  'simulate',
  '-',
  '--target',
  '10',
  '--log-level',
  'warn',
];
const SPLIT = [
  '--eval',
  `let lines = 0;
   require('node:readline').createInterface({ input: process.stdin })
     .on('line', (line) => line.startsWith('time,') || lines++)
     .on('close', () => console.log(lines.toLocaleString('en')));`,
];

console.log('| Format | Lines | CPU to read | A line | CPU in all | Peak RSS | readline: CPU | Peak RSS |');
console.log('|---|---:|---:|---:|---:|---:|---:|---:|');
for (const format of process.env.LOG_FORMATS?.split(',') ?? Object.keys(FORMATS)) {
  for (const lines of [LINES / 10, LINES]) {
    const ours = await measure(SIMULATE, format, lines);
    const peer = await measure(SPLIT, format, lines);
    const cells = [
      format,
      lines.toLocaleString('en'),
      `${ours.readSeconds.toFixed(1)} s`,
      `${((ours.readSeconds * 1e6) / lines).toFixed(1)} µs`,
      `${ours.seconds.toFixed(1)} s`,
      `${ours.peakMegabytes.toFixed(0)} MB`,
      `${peer.seconds.toFixed(1)} s`,
      `${peer.peakMegabytes.toFixed(0)} MB`,
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}
