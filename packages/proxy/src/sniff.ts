import type { Socket } from 'node:net';

/** The start of HTTP/2's preface. No HTTP/1 method is called PRI. */
const HTTP2_START = 'PRI ';

/** Tells the protocol from a connection's first bytes, and hands those on with the socket paused. */
export function sniff(
  socket: Socket,
  timeoutMs: number,
  found: (protocol: 'http1' | 'http2', first: Buffer) => void,
): void {
  let seen: Buffer | undefined;
  const close = () => socket.destroy();
  const deadline = setTimeout(close, timeoutMs);
  const stop = () => {
    clearTimeout(deadline);
    socket.off('data', onData).off('end', close).off('close', stop);
  };
  function onData(chunk: Buffer): void {
    seen = seen ? Buffer.concat([seen, chunk]) : chunk;
    const start = seen.toString('latin1', 0, HTTP2_START.length);
    if (start !== HTTP2_START && HTTP2_START.startsWith(start)) return;
    stop();
    socket.pause();
    found(start === HTTP2_START ? 'http2' : 'http1', seen);
  }
  socket.on('data', onData).on('end', close).on('close', stop);
}
