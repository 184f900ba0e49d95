import { eventually } from '@tidegate/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startChild } from './child.ts';
import { UsageMeter } from './usage.ts';

/** Spins until it has used 0.3 s of CPU, however long that takes, and then waits for a signal. */
const SPINNER = `
  process.title = 'a) b (c';
  const held = Buffer.alloc(64 * 2 ** 20, 1);
  const usedSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
  while (usedSeconds() < 0.3);
  setInterval(() => held, 1e6);
  console.log(process.pid, usedSeconds());`;

async function startShell(script) {
  const lines = [];
  const child = startChild({
    command: ['sh', '-c', script, process.execPath, SPINNER],
    onLine: (line) => lines.push(line),
  });
  onTestFinished(() => child.stop(0));
  const meter = new UsageMeter();
  const [pid, usedSeconds] = (await eventually('it has spun', () => lines.find((line) => /^\d/.test(line))))
    .split(' ')
    .map(Number);
  const read = async () => (await meter.read([child.pid], { withMemory: true })).get(child.pid);
  async function readAfterItsEnd() {
    process.kill(pid, 'SIGKILL');
    await eventually('the shell goes on', () => lines.includes('going on'));
    await eventually('its memory is free', async () => (await read()).memoryBytes < 2 ** 24);
    return read();
  }
  return { child, usedSeconds, read, readAfterItsEnd };
}

/** The kernel rounds each figure down to a hundredth, and a shell's start and a process's end take some. */
const expectAbout = (cpuSeconds, usedSeconds) => {
  expect(cpuSeconds).toBeGreaterThan(usedSeconds - 0.05);
  expect(cpuSeconds).toBeLessThan(usedSeconds * 1.8);
};

describe.runIf(process.platform === 'linux')("a child's usage", () => {
  it.each([
    ['that its parent waits for', '"$0" -e "$1"; echo going on; sleep 600'],
    ['that is an orphan', '("$0" -e "$1" &); echo going on; sleep 600'],
  ])('has the CPU of a process %s once, before and after its end', async (_, script) => {
    const { usedSeconds, read, readAfterItsEnd } = await startShell(script);
    const before = await read();
    expectAbout(before.cpuSeconds, usedSeconds);
    expect(before.memoryBytes).toBeGreaterThan(64 * 2 ** 20);
    expectAbout((await readAfterItsEnd()).cpuSeconds, usedSeconds);
  });

  it('has the CPU of a process that no reading saw, and is gone with the last process', async () => {
    const { child, usedSeconds, read, readAfterItsEnd } = await startShell('"$0" -e "$1"; echo going on; sleep 600');
    expectAbout((await readAfterItsEnd()).cpuSeconds, usedSeconds);
    await child.stop(0);
    await eventually('it is left out', async () => (await read()) === undefined);
  });
});
