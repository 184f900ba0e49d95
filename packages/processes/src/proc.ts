// What Linux tells of a process in /proc. A process may end at any moment, and then gives nothing.
import { readdir, readFile } from 'node:fs/promises';

/** USER_HZ, which is the same on every processor that Node runs on. */
const TICKS_PER_SECOND = 100;

export interface ProcessStat {
  isZombie: boolean;
  group: number;
  session: number;
  /** Over all its threads. */
  cpuSeconds: number;
  /** Of the children that it has waited for, and of theirs. */
  childrenCpuSeconds: number;
}

const read = (pid: number, file: string) => readFile(`/proc/${pid}/${file}`, 'latin1').catch(() => '');

export const listProcesses = async (): Promise<number[]> => (await readdir('/proc')).map(Number).filter(Boolean);

export async function statOf(pid: number): Promise<ProcessStat | undefined> {
  const text = await read(pid, 'stat');
  if (!text) return undefined;
  // The second field is the name, which may hold spaces and brackets. The numbers are those of proc(5).
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (number: number) => Number(fields[number - 3]);
  return {
    isZombie: fields[0] === 'Z',
    group: field(5),
    session: field(6),
    cpuSeconds: (field(14) + field(15)) / TICKS_PER_SECOND,
    childrenCpuSeconds: (field(16) + field(17)) / TICKS_PER_SECOND,
  };
}

/** Its resident memory, with each shared page divided among its users where the kernel tells that. */
export async function memoryBytesOf(pid: number): Promise<number> {
  const [, kibibytes = 0] =
    /^Pss:\s+(\d+)/m.exec(await read(pid, 'smaps_rollup')) ?? /^VmRSS:\s+(\d+)/m.exec(await read(pid, 'status')) ?? [];
  return Number(kibibytes) * 1024;
}
