// Headers stay in flat [name, value, …] arrays, which keeps their case, order and repeats and builds no object.
import type { IncomingHttpHeaders } from 'node:http';
import type { ExchangeGate } from '../exchange.ts';
import { GRPC_TIMEOUT } from '../grpc-timeout.ts';
import {
  ERROR_HEADER,
  FORWARDED_FOR,
  PATIENCE_HEADER,
  PROOF_HEADER,
  PROXIED_HEADER,
  PROXIED_VALUE,
  TEXT_OVERHEAD_BYTES,
} from '../headers.ts';
import { isOverload, type LocalReply } from '../refusal.ts';

/** Removes the headers that a `Connection` header names, but never those that say where a message is from, goes or ends. */
function withoutNamed(headers: string[], connection: string): string[] {
  if (connection === '' || connection === 'keep-alive') return headers;
  const named = new Set(connection.split(',').map((name) => name.trim().toLowerCase()));
  named.delete('host');
  named.delete('content-length');
  named.delete(FORWARDED_FOR);
  return headers.filter((_, index) => !named.has((headers[index - (index % 2)] as string).toLowerCase()));
}

const textOf = (bytes: Buffer | string = '') => bytes.toString('latin1');
const joined = (list: string, item: string) => (list === '' ? item : `${list}, ${item}`);

/** A request's headers as they go on, and what the proxy learns from them. */
export class RequestHead {
  headers: string[] = [];
  /** -1 for a chunked body. */
  bodyBytes = 0;
  transferEncoding = '';
  expectsContinue = false;
  proxied = false;
  /** It says that it is proxied, and is believed. */
  readonly isBehindActivator: boolean;
  patienceMs = 0;
  hosts = 0;
  grpcTimeout = '';
  /** Of the names and values as they came. */
  bytes = 0;

  constructor(raw: string[], clientAddress: string, gate: ExchangeGate) {
    let connection = '';
    let forwardedFor = -1;
    let proof: string | undefined;
    let length: string[] | undefined;
    let trailer: string[] = [];
    for (let index = 0; index < raw.length; index += 2) {
      const name = raw[index] as string;
      const value = raw[index + 1] as string;
      this.bytes += 2 * TEXT_OVERHEAD_BYTES + name.length + value.length;
      switch (name.toLowerCase()) {
        case 'host':
          this.hosts++;
          this.headers.push(name, value);
          break;
        case 'connection':
          connection = joined(connection, value);
          break;
        case 'content-length':
          this.bodyBytes = Number(value);
          length = [name, value];
          break;
        case 'transfer-encoding':
          this.bodyBytes = -1;
          this.transferEncoding = joined(this.transferEncoding, value.toLowerCase());
          break;
        case 'expect':
          this.expectsContinue = true;
          break;
        case FORWARDED_FOR:
          forwardedFor = this.headers.push(name, value) - 1;
          break;
        case GRPC_TIMEOUT:
          this.grpcTimeout = value;
          this.headers.push(name, value);
          break;
        case PROOF_HEADER:
          proof = value;
          break;
        case 'trailer':
          trailer = [...trailer, name, value];
          break;
        case PROXIED_HEADER:
          this.proxied = value === PROXIED_VALUE;
          break;
        case PATIENCE_HEADER:
          this.patienceMs = Number(value) || 0;
          break;
        case 'te':
          if (/\btrailers\b/i.test(value)) this.headers.push(name, 'trailers');
          break;
        case 'keep-alive':
        case 'proxy-connection':
        case 'upgrade':
          break;
        default:
          this.headers.push(name, value);
      }
    }
    this.isBehindActivator = gate.isBehindActivator(this.proxied, proof);
    const appends = gate.appendsForwardedFor(this.isBehindActivator);
    if (appends && forwardedFor >= 0)
      this.headers[forwardedFor] = joined(this.headers[forwardedFor] ?? '', clientAddress);
    else if (appends) this.headers.push('X-Forwarded-For', clientAddress);
    if (this.bodyBytes < 0) this.headers.push(...trailer);
    this.headers = withoutNamed(this.headers, connection);
    // Last, because Node re-encodes a Content-Disposition that follows it.
    if (length) this.headers.push(...length);
  }

  /** @param name In lower case. */
  indexOfValue(name: string): number {
    return this.headers.findIndex((text, index) => index % 2 === 0 && text.toLowerCase() === name) + 1;
  }
}

/** A reply's headers as they go on. */
export class ReplyHead {
  headers: string[] = [];
  /** -1 where no length is given. */
  bodyBytes = -1;
  upgrade = '';
  errorCode = '';
  contentType = '';

  /**
   * @param parsed The same headers, as undici has already decoded them. Decoding them again would cost as much.
   * @param takesTrailers The reply to the client can be chunked. Node refuses a `Trailer` header on any other.
   */
  constructor(raw: readonly (Buffer | string)[], parsed: IncomingHttpHeaders, takesTrailers: boolean) {
    const keys = Object.keys(parsed);
    // An object joins repeated names, and moves those that are numbers to the front.
    const linesUp = 2 * keys.length === raw.length && !/^\d/.test(keys[0] ?? '');
    let connection = '';
    let trailer = '';
    let lengthName = '';
    let length = '';
    for (let index = 0; index < raw.length; index += 2) {
      const key = linesUp ? (keys[index / 2] as string) : textOf(raw[index]).toLowerCase();
      const value = linesUp ? (parsed[key] as string) : textOf(raw[index + 1]);
      switch (key) {
        case 'connection':
          connection = joined(connection, value);
          break;
        case 'content-length':
          lengthName = textOf(raw[index]);
          length = value;
          break;
        case 'trailer':
          trailer = joined(trailer, value);
          break;
        case 'upgrade':
          this.upgrade = value;
          break;
        case 'keep-alive':
        case 'proxy-connection':
        case 'proxy-authenticate':
        case 'transfer-encoding':
          break;
        default:
          if (key === 'content-type') this.contentType = value;
          else if (key === ERROR_HEADER) this.errorCode = value;
          this.headers.push(textOf(raw[index]), value);
      }
    }
    this.headers = withoutNamed(this.headers, connection);
    if (length !== '') {
      this.bodyBytes = Number(length);
      // Last, because Node re-encodes a Content-Disposition that follows it.
      this.headers.push(lengthName, length);
    } else if (trailer !== '' && takesTrailers) {
      this.headers.push('Trailer', trailer);
    }
  }
}

export function headersOfLocal({ body, code }: LocalReply): string[] {
  const headers = ['Content-Type', 'text/plain; charset=utf-8', 'Content-Length', String(Buffer.byteLength(body))];
  if (code) headers.push(ERROR_HEADER, code);
  if (isOverload(code)) headers.push('Retry-After', '1');
  return headers;
}

export function pairsOf(raw: readonly (Buffer | string)[]): [string, string][] {
  const texts = raw.map(textOf);
  return texts.flatMap((name, index) => (index % 2 === 0 ? [[name, texts[index + 1] ?? ''] as [string, string]] : []));
}

/** For a reply that has no response to write it, such as a 1xx, for which Node's server has no general way. A parser has checked the text. */
export function rawHead(status: number, statusText: string, headers: string[]): Buffer {
  const lines = pairsOf(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`HTTP/1.1 ${status} ${statusText}\r\n${lines.join('')}\r\n`, 'latin1');
}
