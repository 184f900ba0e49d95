import type { Heartbeat } from '@tidegate/protocol/shard';

export const BEAT_INTERVAL_MS = 500;
/** A peer is gone when this many of our own beats have come back with none of its own in between. */
export const MISSED_BEATS = 5;
/** After this many it is forgotten altogether. */
const REMEMBERED_BEATS = 120;

export type Identity = Pick<Heartbeat, 'id' | 'instance' | 'maxRevisions'>;

interface Peer extends Heartbeat {
  missedBeats: number;
}

/**
 * The other shards, as one of them hears them. Their silence is measured in our own heartbeats, which
 * come back over the same connection, and not by a clock: while we are paused, cut off or behind in our
 * reading, we hear none of those either, so our own deafness is never taken for another's death.
 */
export class Membership {
  readonly #peers = new Map<string, Peer>();
  #echoedBeat = 0;
  readonly #self: Identity;

  constructor(self: Identity) {
    this.#self = self;
  }

  /** Our latest beat to have come back. All that was said before it has been heard. */
  get echoedBeat(): number {
    return this.#echoedBeat;
  }

  get livingInstances(): string[] {
    return this.#living().map(({ instance }) => instance);
  }

  /** Whether this heartbeat begins or ends a spell in which its sender shares the revisions out without us. */
  changesOurStanding(heartbeat: Heartbeat): boolean {
    const overlooksUs = (peer?: Heartbeat) => peer?.standby === false && !peer.hears.includes(this.#self.instance);
    return overlooksUs(heartbeat) !== overlooksUs(this.#peers.get(heartbeat.instance));
  }

  /** Gives true where this changes who is alive or who takes revisions. */
  hear(heartbeat: Heartbeat): boolean {
    if (heartbeat.instance === this.#self.instance) return this.#echoed(heartbeat.beat);
    const isNews =
      !this.isAlive(heartbeat.instance) || this.#peers.get(heartbeat.instance)?.standby !== heartbeat.standby;
    this.#peers.set(heartbeat.instance, { ...heartbeat, missedBeats: 0 });
    return isNews;
  }

  #echoed(beat: number): boolean {
    if (beat <= this.#echoedBeat) return false;
    this.#echoedBeat = beat;
    let isNews = false;
    for (const [instance, peer] of this.#peers) {
      if (++peer.missedBeats === MISSED_BEATS) isNews = true;
      if (peer.missedBeats > REMEMBERED_BEATS) this.#peers.delete(instance);
    }
    return isNews;
  }

  /** The others may need as long to come back from an outage as we did. */
  forgiveSilence(): void {
    for (const peer of this.#living()) peer.missedBeats = 0;
  }

  isAlive(instance: string): boolean {
    return (this.#peers.get(instance)?.missedBeats ?? Infinity) < MISSED_BEATS;
  }

  /** We heard it and then heard it stop, which is more than not knowing it. */
  hasDied(instance: string): boolean {
    return this.#peers.has(instance) && !this.isAlive(instance);
  }

  /** Who takes revisions. Of several processes with one id, the oldest does. */
  active(includingSelf: boolean): Identity[] {
    const all: Identity[] = this.#living().filter(({ standby }) => !standby);
    if (includingSelf) all.push(this.#self);
    const youngestFirst = all.sort((a, b) => (a.instance < b.instance ? 1 : -1));
    return [...new Map(youngestFirst.map((member) => [member.id, member])).values()];
  }

  #living(): Peer[] {
    return [...this.#peers.values()].filter(({ instance }) => this.isAlive(instance));
  }
}
