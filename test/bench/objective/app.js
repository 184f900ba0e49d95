// Has a few workers, and a request keeps one for the time that its query names. They wait rather than compute, so a
// replica's capacity is the same on any machine, and past it requests queue in here, where no proxy sees them wait.
import { createServer } from 'node:http';
import { connect } from 'node:net';

const [censusPort, workers, startUpMs] = process.argv.slice(2).map(Number);
const freeAtMs = Array(workers).fill(0);

connect(censusPort, '127.0.0.1').write(`${performance.timeOrigin}\n`);

const server = createServer((request, response) => {
  const workMs = Number(request.url.split('?')[1] ?? 0);
  const worker = freeAtMs.indexOf(Math.min(...freeAtMs));
  freeAtMs[worker] = Math.max(freeAtMs[worker], performance.now()) + workMs;
  setTimeout(() => response.end('ok'), freeAtMs[worker] - performance.now());
});
// Node's own start is part of the start-up, so that a busy machine does not lengthen it.
setTimeout(() => server.listen(Number(process.env.PORT), '127.0.0.1'), Math.max(0, startUpMs - performance.now()));
