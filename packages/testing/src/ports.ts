import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { listen } from '@tidegate/runtime';

/**
 * The shares end below the ports that `tidegate run` leases to its children, and below those that Linux gives to port 0
 * and to outgoing connections, so none of those can take one. `fetch` refuses no port in them.
 */
const FIRST_PORT = 7_100;
/** Each of vitest's workers has a share, so that none takes the port of a server that another is restarting. */
const SHARES = 4;
const PORTS_PER_SHARE = 700;

const firstOfShare = FIRST_PORT + (Number(process.env.VITEST_POOL_ID ?? 0) % SHARES) * PORTS_PER_SHARE;
let turn = randomInt(PORTS_PER_SHARE);

/** For a server that cannot take port 0, or must come back on the same port. */
export async function freePort(): Promise<number> {
  for (;;) {
    const server = createServer();
    const port = firstOfShare + (turn++ % PORTS_PER_SHARE);
    const bound = await listen(server, { host: '127.0.0.1', port }, 'a test').catch(() => {});
    if (!bound) continue;
    await new Promise((resolve) => server.close(resolve));
    return port;
  }
}
