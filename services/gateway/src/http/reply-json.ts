import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';

/** A smaller reply crosses the network in a round trip or two as it is. */
const LEAST_COMPRESSED_LENGTH = 32 * 1024;
const ACCEPTS_GZIP = /(^|,)\s*gzip\s*(,|$|;\s*q=(?!0(\.0*)?\s*(,|$)))/i;

const compress = promisify(gzip);

export async function replyJson(response: ServerResponse, status: number, body: object): Promise<void> {
  const text = `${JSON.stringify(body)}\n`;
  const isCompressed =
    text.length >= LEAST_COMPRESSED_LENGTH && ACCEPTS_GZIP.test(response.req.headers['accept-encoding'] ?? '');
  const content = isCompressed ? await compress(text, { level: constants.Z_BEST_SPEED }) : text;
  response.writeHead(status, {
    'content-type': 'application/json',
    'cache-control': 'no-store',
    ...(isCompressed && { 'content-encoding': 'gzip' }),
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
  });
  response.end(content);
}
