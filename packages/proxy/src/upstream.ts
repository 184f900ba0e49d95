import { Socket } from 'node:net';
import type { Address } from '@tidegate/runtime';
import { dialerFor } from './dial.ts';
import { ConnectionPool } from './http1/pool.ts';
import { UploadAgent } from './http1/upload-agent.ts';
import { SessionPool } from './http2/sessions.ts';

const PROBE_TIMEOUT_MS = 1000;

/** One port of an app or of a sidecar, and the connections to it. */
export class Upstream {
  readonly http1: ConnectionPool;
  readonly uploads: UploadAgent;
  readonly http2: SessionPool;
  #probe: Promise<boolean> | undefined;

  constructor(
    readonly address: Address,
    connectTimeoutMs = 0,
  ) {
    const dial = dialerFor(address, connectTimeoutMs);
    this.http1 = new ConnectionPool(address, dial);
    this.uploads = new UploadAgent(dial);
    this.http2 = new SessionPool(dial);
  }

  /** Whether a connection can be made now. Callers at the same time share one attempt. */
  accepts(): Promise<boolean> {
    this.#probe ??= new Promise((resolve) => {
      const socket = new Socket();
      dialerFor(this.address, PROBE_TIMEOUT_MS)(socket, (error) => {
        socket.destroy();
        this.#probe = undefined;
        resolve(error === null);
      });
    });
    return this.#probe;
  }

  /** Closes each connection as soon as it is idle. */
  close(): void {
    // Those for uploads close by themselves, a moment after their last.
    this.http1.close();
    this.http2.close();
  }
}
