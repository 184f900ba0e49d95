// A tap is a lease: its reader asks again every second, and the owner sends events to the inbox that asked.
import { randomUUID } from 'node:crypto';
import { messageOf } from '@tidegate/base';
import type { Annotations, Decision, Fleet, Stat } from '@tidegate/core';
import type { RevisionName } from '@tidegate/protocol';
import { createInbox, type Msg } from 'nats';
import type { Link, Session } from '../connection/link.ts';
import { tapSubject } from './subjects.ts';

const RENEWAL_MS = 1000;
const LEASE_MS = 5 * RENEWAL_MS;
const MAX_UNREAD_EVENTS = 10_000;
const FORMAT_VERSION = 1;

/** Every call that the owning shard makes on a revision's scaler, so that making them again gives the same verdicts. */
export type TapEvent =
  /** First, and again for a new owner or a new policy: the scaler is made anew from this. */
  | {
      kind: 'state';
      atMs: number;
      shard: string;
      annotations: Annotations;
      defaults: Annotations;
      snapshot: Uint8Array;
    }
  | { kind: 'report'; atMs: number; stat: Stat }
  | { kind: 'decision'; atMs: number; fleet: Fleet; verdict: Decision };

/** As JSON, which keeps every double exactly. A run is one owner's unbroken series of events, numbered from 0. */
interface Envelope {
  version: number;
  run: string;
  number: number;
  event: TapEvent;
}

/** The owner's end of one tap. */
export class TapOutlet {
  readonly #run = randomUUID();
  #sent = 0;
  #renewedAtMs = performance.now();
  readonly #deliver: (payload: string) => void;

  constructor(deliver: (payload: string) => void) {
    this.#deliver = deliver;
  }

  get expired(): boolean {
    return performance.now() - this.#renewedAtMs > LEASE_MS;
  }

  renew(): void {
    this.#renewedAtMs = performance.now();
  }

  send(event: TapEvent): void {
    const plain =
      event.kind === 'state' ? { ...event, snapshot: Buffer.from(event.snapshot).toString('base64') } : event;
    this.#deliver(JSON.stringify({ version: FORMAT_VERSION, run: this.#run, number: this.#sent++, event: plain }));
  }
}

function open(message: Msg): Envelope {
  const envelope = message.json<Envelope>();
  const { version, event } = envelope;
  if (version !== FORMAT_VERSION) throw new Error(`the shard's tap has format version ${version}; upgrade Tidegate`);
  if (event.kind === 'state') event.snapshot = new Uint8Array(Buffer.from(String(event.snapshot), 'base64'));
  return envelope;
}

/** Ends at the first lost event. A new inbox is a new tap to the owner, which starts it with the state. */
async function* unbrokenEvents({ nats, log }: Session, subject: string, signal: AbortSignal) {
  const inbox = nats.subscribe(createInbox());
  const stop = () => inbox.unsubscribe();
  const renew = () => {
    if (inbox.getPending() > MAX_UNREAD_EVENTS) stop();
    else if (!nats.isClosed()) nats.publish(subject, '', { reply: inbox.getSubject() });
  };
  const renewals = setInterval(renew, RENEWAL_MS);
  signal.addEventListener('abort', stop);
  let [currentRun, expected] = ['', 0];
  try {
    renew();
    for await (const message of inbox) {
      if (signal.aborted) return;
      // The server says so when no shard is listening.
      if (message.data.length === 0) continue;
      const { run, number, event } = open(message);
      if (number === 0) [currentRun, expected] = [run, 0];
      if (run !== currentRun || number !== expected++) return log.debug('the tap lost an event; starting again');
      yield event;
    }
  } catch (cause) {
    throw new Error(`cannot read the tap: ${messageOf(cause)}`, { cause });
  } finally {
    clearInterval(renewals);
    signal.removeEventListener('abort', stop);
  }
}

export async function* tap(link: Link, revision: RevisionName, signal: AbortSignal): AsyncGenerator<TapEvent> {
  const subject = tapSubject(revision);
  for (let session = await link.nextSession(signal); session; session = await link.nextSession(signal)) {
    yield* unbrokenEvents(session, subject, signal);
  }
}
