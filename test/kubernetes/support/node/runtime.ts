// Stands in for the container engine: a process in its pod's network, with its own root, user and capabilities.
import { type ChildProcess, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Resource } from '../api.ts';
import { type Image, PROGRAMS_FOLDER } from './images.ts';

export interface Enclosure {
  pod: Resource;
  container: Resource;
  image: Image;
  env: Record<string, string>;
  volumes: Record<string, string>;
  namespacePath: string;
  hostAddress: string;
  folder: string;
  logFile: string;
}

export type Launch = (command: string[]) => ChildProcess;

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib64'].filter((path) => fs.existsSync(path));
const DEFAULT_CAPABILITIES = 'CHOWN DAC_OVERRIDE FOWNER KILL NET_BIND_SERVICE NET_RAW SETGID SETUID'.split(' ');

// The mounts exist only in the container's own mount namespace, so removing its folder cannot reach through them.
const ENTER = 'mount --all --fstab "$1" && echo "$HOSTNAME" >/proc/sys/kernel/hostname && shift && exec "$@"';

function privileges({ pod, container, image }: Enclosure): string[] {
  const context = { ...pod.spec.securityContext, ...container.securityContext };
  const user = context.runAsUser ?? image.user;
  if (context.runAsNonRoot && user === 0) throw new Error('container has runAsNonRoot and would run as root');
  const { add = [], drop = [] } = context.capabilities ?? {};
  const kept = DEFAULT_CAPABILITIES.filter((name) => !drop.includes('ALL') && !drop.includes(name));
  return [
    `--reuid=${user}`,
    `--regid=${context.runAsGroup ?? user}`,
    '--clear-groups',
    '--inh-caps=-all',
    `--bounding-set=${['-all', ...[...kept, ...add].map((name) => `+${name.toLowerCase()}`)]}`,
    ...(context.allowPrivilegeEscalation === false ? ['--no-new-privs'] : []),
  ];
}

/** Builds the container's root, and gives the path of the table that mounts it at `root`. */
function layOut({ pod, container, image, volumes, hostAddress, folder }: Enclosure, root: string): string {
  const own = join(folder, 'files');
  const write = (path: string, content: string) => {
    fs.mkdirSync(dirname(own + path), { recursive: true });
    fs.writeFileSync(own + path, content);
  };
  const domains = `${pod.metadata.namespace}.svc.cluster.local svc.cluster.local cluster.local`;
  write('/etc/resolv.conf', `nameserver ${hostAddress}\nsearch ${domains}\noptions ndots:5\n`);
  write('/etc/hosts', `127.0.0.1 localhost\n${pod.status.podIP} ${pod.metadata.name}\n`);
  for (const path of [root, `${own}/tmp`]) fs.mkdirSync(path, { recursive: true });
  fs.chmodSync(`${own}/tmp`, 0o1777);

  const table = [`${own} ${root} none bind,${container.securityContext?.readOnlyRootFilesystem ? 'ro' : 'rw'}`];
  const bind = (from: string, to: string, mode: 'ro' | 'rw') => {
    if (fs.statSync(from).isDirectory()) fs.mkdirSync(own + to, { recursive: true });
    else write(to, '');
    table.push(`${from.replaceAll(' ', '\\040')} ${root}${to} none bind,${mode}`);
  };
  for (const path of [...SYSTEM_FOLDERS, '/proc']) bind(path, path, 'ro');
  for (const path of ['/dev/null', '/dev/urandom']) bind(path, path, 'rw');
  for (const [to, from] of Object.entries(image.files)) bind(from, to, 'ro');
  for (const { name, mountPath, subPath = '', readOnly } of container.volumeMounts ?? []) {
    bind(join(volumes[name] ?? '', subPath), mountPath, readOnly ? 'ro' : 'rw');
  }
  fs.symlinkSync('/proc/self/fd/0', `${own}/dev/stdin`);
  fs.writeFileSync(join(folder, 'fstab'), `${table.join('\n')}\n`);
  return join(folder, 'fstab');
}

/**
 * Every step execs the next, so signals reach the command itself. It gets no
 * session of its own: Linux shares CPU among sessions, so many pods would starve the control plane and the test.
 */
export function prepareContainer(enclosure: Enclosure): Launch {
  const { pod, container, image, namespacePath, hostAddress, folder, logFile } = enclosure;
  const setpriv = ['setpriv', ...privileges(enclosure), '--'];
  const root = join(folder, 'root');
  const steps = [
    [`--net=${namespacePath}`],
    ['unshare', '--mount', '--uts', 'sh', '-c', ENTER, 'enter', layOut(enclosure, root)],
    ['unshare', `--root=${root}`, `--wd=${container.workingDir ?? image.workingDir}`],
    setpriv,
  ].flat();
  const env = {
    PATH: `${PROGRAMS_FOLDER}:/usr/sbin:/usr/bin:/sbin:/bin`,
    HOSTNAME: pod.metadata.name,
    KUBERNETES_SERVICE_HOST: hostAddress,
    KUBERNETES_SERVICE_PORT: '6443',
    ...image.env,
    ...enclosure.env,
  };
  return (command) => {
    const log = fs.openSync(logFile, 'a');
    const child = spawn('nsenter', [...steps, ...command], { env, stdio: ['ignore', log, log] });
    fs.closeSync(log);
    return child;
  };
}
