// The app behind a flooded proxy: HTTP/1.1 on the first port, and h2c on the second. It stalls, reads slowly or
// never stops writing, as the path says.
import { createServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';

const [http1Port, http2Port] = process.argv.slice(-2).map(Number);
const PIECE = Buffer.alloc(64 * 1024);
const TRICKLE_MS = 1000;

function serve(request, response) {
  if (request.url === '/trickle') {
    request.on('data', () => setTimeout(() => request.resume(), TRICKLE_MS) && request.pause());
    request.on('end', () => response.end());
  } else if (request.url === '/endless') {
    response.on('drain', () => response.write(PIECE)).write(PIECE);
  } else if (request.url !== '/stall') {
    response.end('Hello world\n');
  }
}

createServer({ maxHeaderSize: 128 * 1024, requestTimeout: 0 }, serve)
  .on('upgrade', (_, socket) => {
    socket
      .on('error', () => {})
      .on('end', () => socket.destroy())
      .resume();
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n');
  })
  .listen({ port: http1Port, backlog: 65_535, host: process.env.HOST });

createHttp2Server({ maxSessionMemory: 100_000 }, serve).listen(http2Port, process.env.HOST, () => console.log('ready'));
