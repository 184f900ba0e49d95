// The app of the tests' workloads. `?sleep=MS` delays its reply. It has no graceful shutdown, so only the sidecar's
// drain protects its requests.
const { createServer } = require('node:http');

let isReady = true;

// It closes no idle connection, so none can be closed just as it is reused.
createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://app');
  if (pathname === '/ready' && !isReady) response.statusCode = 503;
  setTimeout(() => response.end(JSON.stringify({ pod: process.env.HOSTNAME })), Number(searchParams.get('sleep')));
}).listen(8080);

process.on('SIGTERM', () => process.exit());
process.on('SIGUSR2', () => {
  isReady = false;
});
// It hangs for good, and so no longer answers SIGTERM either.
process.on('SIGHUP', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
