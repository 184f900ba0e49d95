import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, jsonLines, type Started, startProcess } from '@tidegate/testing';
import { type Api, createApi, type Resource } from './api.ts';
import type { Network } from './network.ts';

// No node controller: the test node sends no heartbeats. The HPA's runs only where a test gives it metrics.
const CONTROLLERS = [
  'deployment',
  'replicaset',
  'statefulset',
  'job',
  'endpointslice',
  'disruption',
  'garbagecollector',
  'namespace',
  'serviceaccount',
  'root-ca-cert-publisher',
];

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata', userGroups: ['system:serviceaccounts'] }],
};

const START_TIMEOUT = { timeoutMs: 120_000, intervalMs: 200 };

const flags = (values: Record<string, string | number | boolean>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export interface ControlPlaneOptions {
  runsHpa?: boolean;
}

/** Real etcd, kube-apiserver with RBAC, and kube-controller-manager. */
export async function startControlPlane(
  { folder, hostAddress, serviceRange }: Network,
  { runsHpa }: ControlPlaneOptions = {},
) {
  const write = (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const server = `https://${hostAddress}:6443`;
  const caFile = join(folder, 'apiserver.crt');
  const auditFile = write('audit.log', '');
  const adminToken = randomUUID();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = write('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());

  const writeKubeconfig = (user: string, token: string) =>
    write(
      `${user}.kubeconfig`,
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Config',
        clusters: [{ name: 'test', cluster: { server, 'certificate-authority': caFile } }],
        users: [{ name: user, user: { token } }],
        contexts: [{ name: 'test', context: { cluster: 'test', user } }],
        'current-context': 'test',
      }),
    );
  const kubeconfig = writeKubeconfig('admin', adminToken);

  // Memory is plentiful and CPU is not.
  const launch = (program: string, args: string[]) => startProcess(program, args, { env: { GOGC: '400' } });

  const [etcdUrl, peerUrl] = [`http://${hostAddress}:2379`, `http://${hostAddress}:2380`];
  const etcd = launch(
    'etcd',
    flags({
      'data-dir': join(folder, 'etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
    }),
  );

  const apiServerFlags = flags({
    'etcd-servers': etcdUrl,
    'bind-address': hostAddress,
    'advertise-address': hostAddress,
    'cert-dir': folder,
    'service-cluster-ip-range': serviceRange,
    'authorization-mode': 'RBAC',
    'token-auth-file': write('tokens.csv', `${adminToken},admin,admin,system:masters\n`),
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': signingKey,
    'service-account-signing-key-file': signingKey,
    // As on OpenShift, which asks more of RBAC than the default does.
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    'audit-policy-file': write('audit-policy.json', JSON.stringify(AUDIT_POLICY)),
    'audit-log-path': auditFile,
    profiling: false,
  });
  let apiServer: Started;
  let api!: Api;
  async function startApiServer() {
    apiServer = launch('kube-apiserver', apiServerFlags);
    await apiServer.waitFor(/Serving securely/, START_TIMEOUT.timeoutMs);
    api ??= createApi({ server, ca: readFileSync(caFile, 'utf8'), token: adminToken });
    await eventually('the API server is ready', () => api.call('GET', '/readyz'), START_TIMEOUT);
  }
  const stopApiServer = async () => void (await apiServer.stop('SIGKILL'));
  await startApiServer();

  const controllerManager = launch(
    'kube-controller-manager',
    flags({
      kubeconfig,
      controllers: [...CONTROLLERS, ...(runsHpa ? ['horizontalpodautoscaling'] : [])].join(','),
      'horizontal-pod-autoscaler-sync-period': '5s',
      'root-ca-file': caFile,
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 500,
      'kube-api-burst': 1000,
    }),
  );
  await eventually('the controllers run', () => api.get('ServiceAccount', 'default', 'default'), START_TIMEOUT);

  return {
    api,
    server,
    /** The path of the administrator's kubeconfig. */
    kubeconfig,
    /** The path of a kubeconfig with a token of this service account, which must exist. */
    async kubeconfigFor(namespace: string, serviceAccount: string): Promise<string> {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccount}/token`;
      const { status } = await api.call('POST', path, { spec: {} });
      return writeKubeconfig(`${namespace}.${serviceAccount}`, status.token);
    },
    /** The API server's own record of every request by a service account, as `audit.k8s.io` Events. */
    audit: (): Resource[] => jsonLines(readFileSync(auditFile, 'utf8')),
    stopApiServer,
    startApiServer,
    async restartApiServer() {
      await stopApiServer();
      await startApiServer();
    },
    async close() {
      api.close();
      await Promise.all([controllerManager, apiServer, etcd].map((program) => program.stop('SIGKILL')));
    },
  };
}
