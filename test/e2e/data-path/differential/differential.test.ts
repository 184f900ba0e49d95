// The same exchanges go straight to an app and through each proxy. TIDEGATE_TEST_SEED gives others than the usual.
import { describe, expect, test } from 'vitest';
import { serve, useStack, WAYS } from '../support/stack.ts';
import { exchanges } from './exchanges.ts';
import { http1Players, http2Players } from './players.ts';

const { through } = useStack();

const EXCHANGES = exchanges(Number(process.env.TIDEGATE_TEST_SEED ?? 15), 200);
/** Enough at once for connections and buffers to pass from one exchange to another. */
const AT_ONCE = 8;

// Every difference that is allowed. Each is in "What is forwarded" of docs/data-path.md.
const ADDED_OR_HOP_BY_HOP = /^(x-forwarded-for|connection|keep-alive|transfer-encoding)$/i;
const isNoBody = ([name, value]) => /^content-length$/i.test(name) && value === '0';
const MAY_MOVE = /^(host|content-length|expect)$/i;

function withoutDifferences({ headers, ...rest }, keepsOrder: boolean) {
  const isRequest = !('interim' in rest);
  const kept = headers.filter((header) => !ADDED_OR_HOP_BY_HOP.test(header[0]) && !(isRequest && isNoBody(header)));
  const mayMove = ([name]) => !keepsOrder || MAY_MOVE.test(name);
  const moved = kept.filter(mayMove).map(([name, value]) => [name.toLowerCase(), value]);
  const byName = ([one], [other]) => one.localeCompare(other);
  return { ...rest, headers: [...kept.filter((header) => !mayMove(header)), ...moved.sort(byName)] };
}

describe.each([
  ['HTTP/1.1', http1Players, true],
  ['HTTP/2', http2Players, false],
])('over %s', (_, players, keepsOrder) => {
  test.each(WAYS)('app and client see the same through the %s as without it', async (way) => {
    const { app, playerAt } = players(EXCHANGES);
    const appPort = await serve(app);
    const { port, untilEmpty } = await through(way, appPort);
    const [directly, proxied] = [playerAt(appPort), playerAt(port)];
    const seen = async (play, number: number) =>
      Object.values(await play(number)).map((side) => side && withoutDifferences(side, keepsOrder));

    const numbers = EXCHANGES.keys();
    async function compareSome() {
      for (const number of numbers) {
        const expected = await seen(directly, number);
        const { request, reply } = EXCHANGES[number];
        expect(await seen(proxied, number), `exchange ${number}: ${request.method}, ${reply.status}`).toEqual(expected);
      }
    }
    await Promise.all(Array.from({ length: AT_ONCE }, compareSome));
    await untilEmpty();
  });
});
