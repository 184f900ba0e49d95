import { listProcesses, statOf } from './proc.ts';

/** Gives false where the group has no member that we may signal. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

async function runsInGroup(pid: number, group: number): Promise<boolean> {
  const stat = await statOf(pid);
  return stat?.group === group && !stat.isZombie;
}

export async function isGroupRunning(group: number): Promise<boolean> {
  if (!signalGroup(group, 0)) return false;
  if (process.platform !== 'linux') return true;
  // In a container with no init, dead grandchildren stay as zombies, and those still take signals.
  const pids = await listProcesses().catch(() => undefined);
  if (!pids) return true;
  for (const pid of pids.reverse()) if (await runsInGroup(pid, group)) return true;
  return false;
}
