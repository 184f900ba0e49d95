// Sends the tests' requests from inside the cluster, so that they go through its DNS and kube-proxy. It never retries.
// The tests call the functions of `commands` by posting JSON to `/NAME`.
const { Agent, createServer, request } = require('node:http');
const { json, text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

/** No test is this long, so a load that a failed test has left behind ends by itself. */
const LONGEST_LOAD_MS = 20 * 60_000;
const LONGEST_REQUEST_MS = 180_000;

/** A POST by default, which a proxy may not quietly repeat. */
function send({ url, method = 'POST', headers }, agent = false) {
  const startedMs = performance.now();
  return new Promise((resolve, reject) => {
    request(url, { method, headers, agent, signal: AbortSignal.timeout(LONGEST_REQUEST_MS) }, (response) => {
      text(response).then(
        (body) => resolve({ status: response.statusCode, body, elapsedMs: performance.now() - startedMs }),
        reject,
      );
    })
      .on('error', reject)
      .end();
  });
}

function startLoad({ url, clients, holdMs, keepAlive }) {
  const tally = { succeeded: 0, failures: [], pods: {} };
  let endMs = Date.now() + LONGEST_LOAD_MS;
  const loops = Array.from({ length: clients }, async (_, index) => {
    const agent = new Agent({ keepAlive });
    await sleep((holdMs * index) / clients);
    while (Date.now() < endMs) {
      try {
        const { status, body } = await send({ url: `${url}/?sleep=${holdMs}` }, agent);
        if (status !== 200) throw new Error(`${status} ${body}`);
        const { pod } = JSON.parse(body);
        tally.pods[pod] = (tally.pods[pod] ?? 0) + 1;
        tally.succeeded++;
      } catch (error) {
        tally.failures.push(`${new Date().toISOString()} ${url}: ${error.message}`);
        await sleep(holdMs);
      }
    }
    agent.destroy();
  });
  async function stop() {
    endMs = 0;
    await Promise.all(loops);
    return tally;
  }
  return { tally, stop };
}

const loads = [];
const commands = {
  send,
  start: (options) => ({ id: loads.push(startLoad(options)) - 1 }),
  tally: ({ id }) => loads[id].tally,
  stop: ({ id }) => loads[id].stop(),
};

// It closes no idle connection, so none can be closed just as the API server reuses it.
createServer({ keepAliveTimeout: 0 }, async (call, response) => {
  try {
    const result = await commands[call.url.slice(1)](await json(call));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result));
  } catch (error) {
    response.writeHead(502).end(error.message);
  }
}).listen(8080);

process.on('SIGTERM', () => process.exit());
