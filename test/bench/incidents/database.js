// What every replica of the app depends on. It runs a fixed number of queries at once, and the rest wait their turn.
// A query whose caller has left is dropped if it is still waiting, and otherwise runs to its end.
// `/become?STATE` changes how it behaves.
import { createServer } from 'node:http';

const SLOTS = 12;
/** How long a query takes: it serves 120 a second when healthy, and 20 when slow. */
const QUERY_MS = { healthy: 100, slow: 600 };

let state = 'healthy';
let running = 0;
const waiting = new Set();

function startWaiting() {
  for (const response of waiting) {
    if (running >= SLOTS) return;
    waiting.delete(response);
    running++;
    setTimeout(() => {
      running--;
      response.end();
      startWaiting();
    }, QUERY_MS[state] ?? 0);
  }
}

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const [path, wanted] = request.url.split('?');
  if (path === '/become') {
    state = wanted;
    response.end();
  } else if (state === 'down') {
    response.writeHead(500).end();
  } else {
    waiting.add(response.on('close', () => waiting.delete(response)));
    startWaiting();
  }
}).listen(0, '127.0.0.1', () => console.log(`port ${server.address().port}`));
