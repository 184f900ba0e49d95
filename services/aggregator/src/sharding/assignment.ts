/** No shard is given more than this many times an even share. */
const LOAD_BOUND = 1.2;

export interface Candidate {
  id: string;
  /** 0 means no limit. */
  maxRevisions: number;
}

// Shards of different releases must agree on these two hashes, so they can never change.

/** FNV-1a. */
function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

/** MurmurHash3's finalizer. */
function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return (second ^ (second >>> 16)) >>> 0;
}

/** What each shard would hold under an even spread, after those with a lower limit have taken theirs. */
function evenShare(revisions: number, limits: number[]): number {
  let left = revisions;
  for (const [index, limit] of limits.toSorted((a, b) => a - b).entries()) {
    const share = left / (limits.length - index);
    if (share <= limit) return share;
    left -= limit;
  }
  return revisions;
}

/**
 * Rendezvous hashing with bounded load: each revision goes to the shard that scores highest for it and
 * still has room. Every shard that has the same inputs reaches the same answer by itself.
 * @param revisions The oldest first: they choose first, so a newcomer never takes the last place from one.
 * @returns The shard's id for each revision that fits somewhere.
 */
export function assign(revisions: readonly string[], candidates: readonly Candidate[]): Map<string, string> {
  const limitOf = ({ maxRevisions }: Candidate) => maxRevisions || Number.MAX_SAFE_INTEGER;
  const share = evenShare(revisions.length, candidates.map(limitOf));
  const bound = Math.max(Math.ceil(share), Math.floor(share * LOAD_BOUND));
  const shards = candidates
    .map((shard) => ({ id: shard.id, seed: scramble(hashText(shard.id)), room: Math.min(bound, limitOf(shard)) }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));

  const owners = new Map<string, string>();
  for (const revision of revisions) {
    const hash = scramble(hashText(revision));
    let best: (typeof shards)[number] | undefined;
    let bestScore = -1;
    for (const shard of shards) {
      const score = shard.room > 0 ? scramble(hash ^ shard.seed) : -1;
      if (score > bestScore) [best, bestScore] = [shard, score];
    }
    if (!best) break;
    best.room--;
    owners.set(revision, best.id);
  }
  return owners;
}
