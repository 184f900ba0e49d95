import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { ERROR_HEADER, TEXT_OVERHEAD_BYTES } from '../headers.ts';
import { isOverload, type LocalReply } from '../refusal.ts';

function hasRepeats(headers: IncomingHttpHeaders, raw: readonly string[]): boolean {
  for (let index = 0; index < raw.length; index += 2) {
    const value = headers[raw[index] as string];
    if (value !== raw[index + 1] && typeof value !== 'number') return true;
  }
  return false;
}

/** Node goes over every name several times, even one with no value. */
export function setHeader(headers: IncomingHttpHeaders, name: string, value: string | undefined): void {
  if (value !== undefined) headers[name] = value;
  else if (headers[name] !== undefined) delete headers[name];
}

/** Node joins repeated headers with commas, which changes gRPC metadata. This parts them again, in place. */
export function withRepeats(headers: IncomingHttpHeaders, raw: readonly string[] = []): IncomingHttpHeaders {
  if (!hasRepeats(headers, raw)) return headers;
  const byName = new Map<string, string[]>();
  for (let index = 0; index < raw.length; index += 2) {
    const [name, value] = [raw[index] as string, raw[index + 1] as string];
    if (!byName.get(name)?.push(value)) byName.set(name, [value]);
  }
  // Of a header that may appear only once, Node has kept the first, and would refuse to send more.
  for (const [name, values] of byName) if (values.length > 1 && headers[name] !== values[0]) headers[name] = values;
  return headers;
}

export function bytesOf(raw: readonly string[] = []): number {
  let bytes = 0;
  for (const text of raw) bytes += TEXT_OVERHEAD_BYTES + text.length;
  return bytes;
}

export const isGrpc = (headers: IncomingHttpHeaders): boolean =>
  /^application\/grpc($|[+;])/.test(headers['content-type'] ?? '');

const GRPC_OK = 0;
const GRPC_UNAVAILABLE = 14;
/** By HTTP status: INTERNAL, DEADLINE_EXCEEDED, UNIMPLEMENTED and DEADLINE_EXCEEDED. */
const GRPC_STATUSES: Record<number, number> = { 400: 13, 408: 4, 501: 12, 504: 4 };
const GRPC_HEALTH_CHECK = '/grpc.health.v1.Health/Check';
const SERVING_MESSAGE = Buffer.from([0, 0, 0, 0, 2, 0x08, 1]);
const EMPTY_MESSAGE = Buffer.alloc(5);

/** A gRPC client gets the reply as a gRPC status, since it would drop the cause from any other. */
export function respondLocally(stream: ServerHttp2Stream, request: IncomingHttpHeaders, reply: LocalReply): void {
  const { status, body, code } = reply;
  const headers: OutgoingHttpHeaders = code ? { [ERROR_HEADER]: code } : {};
  const grpc = { ':status': 200, 'content-type': 'application/grpc' };
  if (!isGrpc(request)) {
    if (isOverload(code)) headers['retry-after'] = '1';
    stream.respond({ ':status': status, 'content-type': 'text/plain; charset=utf-8', ...headers });
    if (!stream.writableEnded) stream.end(body);
  } else if (status < 300) {
    stream.respond(grpc, { waitForTrailers: true });
    stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': GRPC_OK }));
    if (!stream.writableEnded) stream.end(request[':path'] === GRPC_HEALTH_CHECK ? SERVING_MESSAGE : EMPTY_MESSAGE);
  } else {
    headers['grpc-status'] = GRPC_STATUSES[status] ?? GRPC_UNAVAILABLE;
    headers['grpc-message'] = encodeURI(Buffer.from(body.trim()).toString());
    stream.respond({ ...grpc, ...headers }, { endStream: true });
  }
}
