// Makes one query for each request, and fails if that does. It has a few workers, so that too few replicas mean a queue.
import { Agent, createServer, get } from 'node:http';

const [databasePort, workers, startUpMs] = process.argv.slice(2).map(Number);
const agent = new Agent({ keepAlive: true, maxSockets: workers });

const server = createServer((_, response) => {
  const query = get({ host: '127.0.0.1', port: databasePort, agent }, (reply) => {
    response.writeHead(reply.resume().statusCode).end();
  });
  query.on('error', () => response.headersSent || response.writeHead(500).end());
  response.on('close', () => response.writableEnded || query.destroy());
});
setTimeout(() => server.listen(Number(process.env.PORT), '127.0.0.1'), startUpMs);
