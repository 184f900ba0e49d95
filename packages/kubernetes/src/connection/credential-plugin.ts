// A kubeconfig's `exec` plugin, run as kubectl runs it. The client library would start one for each request under way,
// and gives it neither the terminal nor KUBERNETES_EXEC_INFO, without which it cannot ask anybody to sign in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { messageOf } from '@tidegate/base';

/** As the kubeconfig has it. */
export interface PluginSettings {
  apiVersion?: string;
  command: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  installHint?: string;
  interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
  provideClusterInfo?: boolean;
}

export interface Plugin extends PluginSettings {
  /** What `provideClusterInfo` asks for. */
  cluster?: object;
}

/** The `status` of an ExecCredential. */
export interface Credential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

function readCredential(output: string): Credential {
  try {
    const credential: Credential = JSON.parse(output).status;
    if (credential.token || (credential.clientCertificateData && credential.clientKeyData)) return credential;
  } catch {
    // The parser's message would quote the output, which may hold a secret.
  }
  throw new Error('it printed no ExecCredential with a token, or with a certificate and its key');
}

async function run(plugin: Plugin, signal: AbortSignal): Promise<Credential> {
  const { apiVersion, command, args, env, interactiveMode, cluster } = plugin;
  const interactive = interactiveMode !== 'Never' && process.stdin.isTTY === true;
  if (interactiveMode === 'Always' && !interactive) throw new Error('it needs a terminal, and stdin is not one');
  const child = spawn(command, args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec: { interactive, cluster } }),
    },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    signal,
  });
  const [output, [code, killedBy]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (code !== 0) throw new Error(killedBy ? `it was ended by ${killedBy}` : `it exited with ${code}`);
  return readCredential(output);
}

export interface PluginCredentials {
  /** Callers share one run, which may take as long as a person needs. */
  get(): Promise<Credential>;
  /** The server has turned this one down, so the next caller runs the plugin again. */
  discard(credential: Credential): void;
}

/** @param signal Ends a plugin that is still running. */
export function credentialsFrom(plugin: Plugin, signal: AbortSignal): PluginCredentials {
  let kept: Credential | undefined;
  let running: Promise<Credential> | undefined;
  const hasExpired = ({ expirationTimestamp = '' }: Credential) => Date.parse(expirationTimestamp) <= Date.now();

  async function renew(): Promise<Credential> {
    try {
      kept = await run(plugin, signal);
      return kept;
    } catch (cause) {
      const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
      const why = isMissing ? `it is not installed. ${plugin.installHint ?? ''}`.trim() : messageOf(cause);
      throw new Error(`the kubeconfig's plugin ${plugin.command} gave no credentials: ${why}`, { cause });
    } finally {
      running = undefined;
    }
  }

  return {
    async get() {
      if (kept && !hasExpired(kept)) return kept;
      running ??= renew();
      return running;
    },
    discard(credential) {
      if (kept === credential) kept = undefined;
    },
  };
}
