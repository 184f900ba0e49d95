// The demo's sample app. Like most services, it spends each request waiting for something else.
import { createServer } from 'node:http';

const WORK_MS = 250;

createServer((_, response) => {
  setTimeout(() => response.end(`Hello from ${process.env.TIDEGATE_REPLICA}\n`), WORK_MS);
}).listen(Number(process.env.PORT), '127.0.0.1');
