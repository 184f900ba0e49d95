import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { bufferFromFileOrString, type Cluster, KubeConfig, loadYaml, type User } from '@kubernetes/client-node';
import { InputError, messageOf, quote } from '@tidegate/base';
import type { Plugin, PluginSettings } from './credential-plugin.ts';
import { proxyFor } from './proxy.ts';

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** The fields of a kubeconfig that kubectl reads and the library leaves out. */
interface UnreadFields {
  users?: { user?: { tokenFile?: string } }[];
  clusters?: { cluster: { extensions?: { name: string; extension: unknown }[] } }[];
}

type FullCluster = Cluster & { pluginConfig?: unknown };

export interface Configuration {
  /** Has every credential but a plugin's. */
  config: KubeConfig;
  plugin?: Plugin;
}

/** Paths are relative to the kubeconfig. The library reads a token's file in the form that it uses for a pod's. */
function completeUser(user: User, tokenFile: string | undefined, folder: string): User {
  if (tokenFile) {
    const config = { tokenFile: resolve(folder, tokenFile) };
    return { ...user, token: undefined, exec: undefined, authProvider: { name: 'tokenFile', config } };
  }
  const command = user.exec?.command;
  const isPath = typeof command === 'string' && basename(command) !== command;
  return isPath ? { ...user, exec: { ...user.exec, command: resolve(folder, command) } } : user;
}

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    const text = readFileSync(file, 'utf8');
    // kubectl allows an empty file, on which the library fails obscurely.
    if (text.trim() === '') return config;
    config.loadFromFile(file);
    const { users, clusters } = loadYaml<UnreadFields>(text);
    config.users = config.users.map((user, at) => completeUser(user, users?.[at]?.user?.tokenFile, dirname(file)));
    config.clusters = config.clusters.map((cluster, at): FullCluster => {
      const forPlugin = clusters?.[at]?.cluster.extensions?.find(({ name }) => name === PLUGIN_EXTENSION);
      return { ...cluster, pluginConfig: forPlugin?.extension };
    });
  } catch (error) {
    // A YAML error goes on to quote the file, which holds credentials.
    throw new InputError(`cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`);
  }
  return config;
}

/** As kubectl merges them: the first file to give a name, or a current context, wins. */
function merge(configs: KubeConfig[]): KubeConfig {
  const merged = new KubeConfig();
  merged.loadFromOptions({
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
    currentContext: configs.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  return merged;
}

const describeForPlugin = (cluster: FullCluster) => ({
  server: cluster.server,
  'tls-server-name': cluster.tlsServerName,
  'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
  'certificate-authority-data': bufferFromFileOrString(cluster.caFile, cluster.caData)?.toString('base64'),
  'proxy-url': cluster.proxyUrl,
  config: cluster.pluginConfig,
});

/** kubectl runs no plugin for a user who has other credentials. */
function pluginOf(user: User | null, cluster: Cluster): Plugin | undefined {
  const settings: PluginSettings | undefined = user?.exec;
  if (!user || !settings || user.token || user.username || user.certData || user.certFile) return undefined;
  if (!settings.command) throw new InputError(`the kubeconfig's user ${quote(user.name)} has an exec with no command`);
  return { ...settings, cluster: settings.provideClusterInfo ? describeForPlugin(cluster) : undefined };
}

function readFiles(files: string[]): Configuration {
  const config = merge(files.map(readKubeconfig));
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new InputError(`the kubeconfig ${files.join(', ')} has no current context with a cluster`);
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new InputError(`the kubeconfig's server ${quote(cluster.server)} is not an https:// URL`);
  }
  const plugin = pluginOf(config.getCurrentUser(), cluster);
  const proxyUrl = cluster.proxyUrl || proxyFor(cluster.server, process.env);
  // It is not quoted, since it may hold a password.
  if (proxyUrl && !URL.canParse(proxyUrl))
    throw new InputError("HTTPS_PROXY or the kubeconfig's proxy-url is not a URL");
  config.clusters = [{ ...cluster, proxyUrl }];
  config.users = config.users.map((user) => ({ ...user, exec: undefined }));
  return { config, plugin };
}

/**
 * The file given, else `KUBECONFIG`, else the pod's service account, else `~/.kube/config`.
 * The library's own search ends by assuming a server on localhost; this one says that it found nothing.
 */
export function loadConfiguration(kubeconfig: string | undefined): Configuration {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (kubeconfig === undefined && listed.length === 0 && process.env.KUBERNETES_SERVICE_HOST) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return { config };
  }
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = kubeconfig === undefined ? candidates.filter((file) => existsSync(file)) : [kubeconfig];
  if (files.length === 0) {
    throw new InputError(`no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig FILE or set KUBECONFIG`);
  }
  return readFiles(files);
}
