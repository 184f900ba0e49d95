import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { InputError, messageOf, quote } from '@tidegate/base';

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    // kubectl allows an empty file, on which the library fails obscurely.
    if (readFileSync(file, 'utf8').trim() !== '') config.loadFromFile(file);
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

/**
 * The file given, else `KUBECONFIG`, else the pod's service account, else `~/.kube/config`.
 * The library's own search ends by assuming a server on localhost; this one says that it found nothing.
 */
export function loadConfiguration(kubeconfig: string | undefined): KubeConfig {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  if (kubeconfig === undefined && listed.length === 0 && process.env.KUBERNETES_SERVICE_HOST) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return config;
  }
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const files = kubeconfig === undefined ? candidates.filter((file) => existsSync(file)) : [kubeconfig];
  if (files.length === 0) {
    throw new InputError(`no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig FILE or set KUBECONFIG`);
  }
  const config = merge(files.map(readKubeconfig));
  const server = config.getCurrentCluster()?.server;
  if (server === undefined)
    throw new InputError(`the kubeconfig ${files.join(', ')} has no current context with a cluster`);
  if (!/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new InputError(`the kubeconfig's server ${quote(server)} is not an https:// URL`);
  }
  return config;
}
