import { listProcesses, memoryBytesOf, type ProcessStat, statOf } from './proc.ts';

/** By process id. */
type Members = Map<number, ProcessStat>;

/** What a child and all that it started have used. */
export interface ChildUsage {
  /** It never falls, and includes processes that have ended. */
  cpuSeconds: number;
  /** 0 unless it was asked for. */
  memoryBytes: number;
}

function cpuSecondsBetween(before: Members, now: Members): number {
  let [living, ended] = [0, 0];
  for (const [pid, { cpuSeconds, childrenCpuSeconds }] of now) {
    living += cpuSeconds - (before.get(pid)?.cpuSeconds ?? 0);
    ended += childrenCpuSeconds - (before.get(pid)?.childrenCpuSeconds ?? 0);
  }
  // A parent inherits the whole time of a child that ends, of which this much has been counted. An orphan's is lost.
  for (const [pid, stat] of before) if (!now.has(pid)) ended -= stat.cpuSeconds + stat.childrenCpuSeconds;
  return Math.max(0, living) + Math.max(0, ended);
}

/** Measures children from `startChild`, on Linux. Each leads a session, which holds all that it starts but daemons. */
export class UsageMeter {
  /** No process can join a session, so those in other sessions are read only once. */
  #sessionOf = new Map<number, number>();
  #children = new Map<number, { members: Members; cpuSeconds: number }>();

  /** One call at a time. @param pids Any other child is forgotten, and one with no process left is left out. */
  async read(pids: readonly number[], { withMemory = false } = {}): Promise<Map<number, ChildUsage>> {
    const [sessions, earlier] = [await this.#scan(pids), this.#children];
    const usages = new Map<number, ChildUsage>();
    this.#children = new Map();
    for (const [pid, members] of sessions) {
      if (members.size === 0) continue;
      const before = earlier.get(pid) ?? { members: new Map(), cpuSeconds: 0 };
      const cpuSeconds = before.cpuSeconds + cpuSecondsBetween(before.members, members);
      let memoryBytes = 0;
      if (withMemory) for (const member of members.keys()) memoryBytes += await memoryBytesOf(member);
      this.#children.set(pid, { members, cpuSeconds });
      usages.set(pid, { cpuSeconds, memoryBytes });
    }
    return usages;
  }

  async #scan(leaders: readonly number[]): Promise<Map<number, Members>> {
    const sessions = new Map(leaders.map((leader): [number, Members] => [leader, new Map()]));
    const sessionOf = new Map<number, number>();
    const pids = await listProcesses();
    for (const pid of pids) {
      const known = this.#sessionOf.get(pid);
      const stat = known === undefined || sessions.has(known) ? await statOf(pid) : undefined;
      if (stat) sessions.get(stat.session)?.set(pid, stat);
      const session = stat?.session ?? known;
      if (session !== undefined) sessionOf.set(pid, session);
    }
    this.#sessionOf = sessionOf;

    // The whole life of a process that ended meanwhile may be in its parent's figure or not, and would count twice.
    const left = new Set(await listProcesses());
    const wasCounted = (pid: number) => [...this.#children.values()].some(({ members }) => members.has(pid));
    return pids.some((pid) => !left.has(pid) && wasCounted(pid)) ? this.#scan(leaders) : sessions;
  }
}
