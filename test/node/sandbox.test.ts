// What the sandbox promises of itself. A sleeping process in the node's cgroups stands for a second node.
import { eventually, PROJECT_ROOT, startProcess } from '@tidegate/testing';
import { describe, expect, test } from 'vitest';
import { shell } from './support/docs.ts';

const NODE = `
  setsid bash -c '"$TIDEGATE_NODE_PLATFORM/cgroups" join $$; echo "joined $TIDEGATE_NODE_CGROUP"; exec sleep 300' &
  wait`;

const cgroupsNamed = async (name: string) =>
  shell(`find /sys/fs/cgroup -name ${name} -print -prune -o -name 'tidegate-node-*' -prune 2>/dev/null || true`);

describe.runIf(process.env.TIDEGATE_NODE_PLATFORM)('the sandbox', () => {
  test('has no route out', async () => {
    const routes = JSON.parse(await shell('ip -json route show'));
    expect(routes.map(({ dst }) => dst).filter((range) => !/^10\.(96|244)\./.test(range))).toEqual([]);
  });

  test.each([
    ['Ctrl-C', (pid: number) => process.kill(-pid, 'SIGINT')],
    ['SIGKILL of its caller', (pid: number) => process.kill(pid, 'SIGKILL')],
    ['SIGKILL of its whole process group', (pid: number) => process.kill(-pid, 'SIGKILL')],
  ])('leaves nothing behind after %s', async (_, end) => {
    const command = [`${PROJECT_ROOT}test/node/sandbox`, 'bash', '-c', NODE];
    const caller = startProcess('bash', ['-c', '"$@"; exit', 'caller', ...command], { detached: true });
    const [, name] = await caller.waitFor(/joined (\S+)/, 120_000);
    expect(await cgroupsNamed(name)).toContain(name);

    end(Number(caller.child.pid));
    // A cgroup cannot be removed while it has a process.
    await eventually('its cgroups are gone', async () => (await cgroupsNamed(name)) === '', {
      timeoutMs: 120_000,
      intervalMs: 500,
    });
    await caller.exited;
  });
});
