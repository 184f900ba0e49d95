// A tap is a lease: its reader asks again every second, and the owner sends events to the inbox that asked.
import { randomUUID } from 'node:crypto';
import { messageOf } from '@tidegate/base';
import type { RevisionName } from '@tidegate/protocol';
import { createInbox, type Msg } from 'nats';
import type { Link, Session } from '../connection/link.ts';
import { Mailbox } from '../connection/mailbox.ts';
import type { TapEvent } from '../types.ts';
import { tapSubject } from './subjects.ts';

const RENEWAL_MS = 1000;
const LEASE_MS = 5 * RENEWAL_MS;
const MAX_UNREAD_EVENTS = 10_000;
const FORMAT_VERSION = 1;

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
async function* unbrokenEvents(link: Link, { nats, ended }: Session, subject: string, signal: AbortSignal) {
  const inbox = createInbox();
  const mailbox = new Mailbox<Msg>([ended, signal]);
  const subscription = nats.subscribe(inbox, {
    callback(error, message) {
      if (!error && message.data.length > 0 && mailbox.size < MAX_UNREAD_EVENTS) mailbox.put(message);
    },
  });
  const renew = () => nats.isClosed() || nats.publish(subject, '', { reply: inbox });
  const renewals = setInterval(renew, RENEWAL_MS);
  let [currentRun, expected] = ['', 0];
  try {
    renew();
    while (!signal.aborted && !ended.aborted) {
      const message = await mailbox.take(LEASE_MS);
      if (!message) continue;
      const { run, number, event } = open(message);
      if (number === 0) [currentRun, expected] = [run, 0];
      if (run !== currentRun || number !== expected++) return link.log.debug('the tap lost an event; starting again');
      yield event;
    }
  } catch (cause) {
    throw new Error(`cannot read the tap: ${messageOf(cause)}`, { cause });
  } finally {
    clearInterval(renewals);
    mailbox.close();
    subscription.unsubscribe();
  }
}

export async function* tap(link: Link, revision: RevisionName, signal: AbortSignal): AsyncGenerator<TapEvent> {
  const subject = tapSubject(revision);
  for (let session = await link.nextSession(signal); session; session = await link.nextSession(signal)) {
    yield* unbrokenEvents(link, session, subject, signal);
  }
}
