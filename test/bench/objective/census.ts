// Which replica processes are alive. Each connects and gives the time of its start, and its connection ends with it.
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { listen } from '@tidegate/runtime';

/** All times are Unix times. */
export async function startCensus() {
  const lives: { fromMs: number; toMs: number }[] = [];
  const server = createServer((socket) => {
    const life = { fromMs: Date.now(), toMs: Infinity };
    lives.push(life);
    socket.on('close', () => {
      life.toMs = Date.now();
    });
    createInterface({ input: socket })
      .on('error', () => {})
      .once('line', (line) => {
        life.fromMs = Number(line);
      });
  });
  const { port } = await listen(server, { host: '127.0.0.1', port: 0 }, 'the census');
  return {
    port,
    aliveAt: (atMs: number) => lives.filter(({ fromMs, toMs }) => fromMs <= atMs && atMs < toMs).length,
    podSeconds: (startMs: number, endMs: number) =>
      lives.reduce((sum, { fromMs, toMs }) => sum + Math.max(0, Math.min(toMs, endMs) - Math.max(fromMs, startMs)), 0) /
      1000,
    close: () => server.close(),
  };
}
