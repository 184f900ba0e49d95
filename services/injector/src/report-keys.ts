// Anyone who can reach the webhook can send it a review in any namespace's name. So a key is never part of an
// answer: it is put in a Secret of its namespace, and the answer only refers to that.
import { messageOf } from '@tidegate/base';
import { reportKeyOf } from '@tidegate/bus/signature';
import { type KubernetesClient, resources } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import { type Metadata, type PodTemplate, sidecarContainerOf } from '@tidegate/workload-rules';

const SECRET_NAME = 'tidegate-report-key';
const VARIABLE = 'TIDEGATE_REPORT_KEY';
/** With the look-ups before it, still well inside the webhook's own timeout. */
const WRITE_TIMEOUT_MS = 1500;

export interface ReportKeyOptions {
  client: Pick<KubernetesClient, 'apply'>;
  secret: string;
  /** The Secrets are deleted with these, so that an uninstall leaves none behind. */
  owners(): Metadata['ownerReferences'];
  log: Log;
}

/** Gives the pod with its sidecar, if it has one, set to sign its reports. */
export type GiveReportKey = (
  pod: PodTemplate,
  request: { namespace?: string; dryRun?: boolean },
) => Promise<PodTemplate>;

export function createReportKeys({ client, secret, owners, log }: ReportKeyOptions): GiveReportKey {
  const underWay = new Map<string, Promise<unknown>>();

  /** For every pod, which mends a Secret that was deleted or changed. The pods of one scale-up share a write. */
  function store(namespace: string): Promise<unknown> {
    const metadata = { namespace, name: SECRET_NAME, ownerReferences: owners() };
    const data = { key: btoa(reportKeyOf(secret, namespace)) };
    const write =
      underWay.get(namespace) ??
      client
        .apply(resources.secrets, { metadata, data }, { timeoutMs: WRITE_TIMEOUT_MS, urgent: true })
        .catch((error) => log.warn({ namespace, error: messageOf(error) }, `cannot write the Secret ${SECRET_NAME}`))
        .finally(() => underWay.delete(namespace));
    underWay.set(namespace, write);
    return write;
  }

  return async (given, { namespace = 'default', dryRun }) => {
    const pod = structuredClone(given);
    const sidecar = sidecarContainerOf(pod);
    if (!sidecar) return given;
    if (!dryRun) await store(namespace);
    if (sidecar.env?.some(({ name }) => name === VARIABLE)) return given;
    // Optional, so that a pod serves even where the Secret could not be written.
    const secretKeyRef = { name: SECRET_NAME, key: 'key', optional: true };
    sidecar.env = [...(sidecar.env ?? []), { name: VARIABLE, valueFrom: { secretKeyRef } }];
    return pod;
  };
}
