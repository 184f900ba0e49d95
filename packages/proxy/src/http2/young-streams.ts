// Two habits of Node's move every stream to V8's old generation, where collecting it costs many times as much. Without
// them a gRPC call takes about a third less CPU time. Both rest on internals, and are tested in internals.test.ts.
import { AsyncResource } from 'node:async_hooks';
import type { Http2Session, Http2Stream } from 'node:http2';

/**
 * Node binds a function for each request that it sends, and gives that a deprecated accessor (DEP0172). V8 makes
 * accessors in its old generation, and this one refers to the stream.
 */
export function bindWithoutAccessors(): void {
  AsyncResource.prototype.bind = function bind(this: AsyncResource, bound: () => unknown, receiver?: unknown) {
    const resource = this;
    return function (this: unknown, ...args: []) {
      return resource.runInAsyncScope(bound, receiver ?? this, ...args);
    };
  } as AsyncResource['bind'];
}

/** The part of a `Map` that a session uses, with each stream in a holder that is emptied when it closes. */
class StreamTable {
  readonly #holders = new Map<number, { stream: Http2Stream | undefined }>();

  get size(): number {
    return this.#holders.size;
  }

  get(id: number): Http2Stream | undefined {
    return this.#holders.get(id)?.stream;
  }

  set(id: number, stream: Http2Stream): void {
    this.#holders.set(id, { stream });
  }

  delete(id: number): void {
    const holder = this.#holders.get(id);
    if (holder) holder.stream = undefined;
    this.#holders.delete(id);
  }

  forEach(visit: (stream: Http2Stream) => void): void {
    for (const { stream } of this.#holders.values()) visit(stream as Http2Stream);
  }
}

/**
 * A session keeps its streams in a `Map`. The tables that a busy `Map` has outgrown keep their entries and point to the
 * next, so once one is in V8's old generation, every later stream is moved there too. Call it before the first stream.
 */
export function letStreamsDieYoung(session: Http2Session): void {
  const key = Object.getOwnPropertySymbols(session).find(({ description }) => description === 'state');
  const state = key && (session as unknown as Record<symbol, { streams?: unknown }>)[key];
  if (state?.streams) state.streams = new StreamTable();
}
