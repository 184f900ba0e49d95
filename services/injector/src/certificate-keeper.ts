import { messageOf } from '@tidegate/base';
import { isConflict, type KubernetesClient, type ObjectName, type Resource, resources } from '@tidegate/kubernetes';
import { type Log, pause } from '@tidegate/runtime';
import type { Metadata, WebhookConfiguration } from '@tidegate/workload-rules';
import {
  decodeIdentities,
  encodeIdentities,
  type Identity,
  type Requirements,
  renewed,
  toServe,
} from './certificates.ts';

const SECRET_KEY = 'certificates.json';
const RETRY_MS = 500;

export interface KeeperOptions extends Requirements {
  client: KubernetesClient;
  secret: Required<ObjectName>;
  /** The name of both the mutating and the validating configuration. */
  webhookConfiguration: string;
  intervalMs: number;
  log: Log;
  serve(identity: Identity): void;
}

export interface CertificateKeeper {
  /** Until the API server has once been told to trust the certificate in use: why not. */
  whyNotReady(): string | undefined;
  /** The mutating configuration, once it has been read, as the owner of what should last as long as it does. */
  owners(): Metadata['ownerReferences'];
  close(): Promise<void>;
}

const toBase64 = (text: string) => Buffer.from(text).toString('base64');

/**
 * Keeps the certificates in a Secret, and the webhook configurations trusting them. Replicas need no leader: every
 * write names the version that it read, and whoever loses reads again and takes what the winner wrote.
 */
export function keepCertificates(options: KeeperOptions): CertificateKeeper {
  const { client, secret: secretName, webhookConfiguration: name, log } = options;
  const stop = new AbortController();
  const call = { signal: stop.signal };
  let known: Identity[] = [];
  let serving: Identity | undefined;
  let owners: Metadata['ownerReferences'];
  let hasPublished = false;
  let problem: string | undefined;

  async function syncSecret(): Promise<void> {
    const secret = await client.get(resources.secrets, secretName, call);
    const text = Buffer.from(secret?.data?.[SECRET_KEY] ?? '', 'base64').toString();
    const stored = decodeIdentities(text);
    // A Secret that was deleted, or emptied by a sync, gets back what is being served.
    const wanted = await renewed(stored.length > 0 ? stored : known, options, Date.now());
    if (encodeIdentities(wanted) !== text) {
      const data = { ...secret?.data, [SECRET_KEY]: toBase64(encodeIdentities(wanted)) };
      if (secret) await client.update(resources.secrets, { ...secret, data }, call);
      else await client.create(resources.secrets, { metadata: secretName, data }, call);
      log.info({ secret: secretName.name, certificates: wanted.length }, 'stored the certificates');
    }
    known = wanted;
    const identity = toServe(known, options, Date.now());
    if (identity && identity.cert !== serving?.cert) options.serve(identity);
    serving = identity;
  }

  async function publish(resource: Resource<WebhookConfiguration>, configuration: WebhookConfiguration): Promise<void> {
    const caBundle = toBase64(known.map(({ cert }) => cert).join(''));
    if (configuration.webhooks?.every(({ clientConfig }) => clientConfig.caBundle === caBundle) ?? true) return;
    const webhooks = configuration.webhooks?.map((webhook) => ({
      ...webhook,
      clientConfig: { ...webhook.clientConfig, caBundle },
    }));
    await client.update(resource, { ...configuration, webhooks }, call);
    log.info({ kind: resource.kind, name }, 'published the certificates');
  }

  async function sync(): Promise<void> {
    const { mutatingWebhooks: mutating, validatingWebhooks: validating } = resources;
    // These are read before the Secret, so that an older bundle can never be written over a newer one.
    const [forPods, forWorkloads] = await Promise.all([
      client.get(mutating, { name }, call),
      client.get(validating, { name }, call),
    ]);
    await syncSecret();
    if (forWorkloads) await publish(validating, forWorkloads);
    if (!forPods) throw new Error(`there is no ${mutating.kind} named ${name}`);
    owners = [{ apiVersion: mutating.apiVersion, kind: mutating.kind, name, uid: forPods.metadata.uid ?? '' }];
    await publish(mutating, forPods);
  }

  async function keep(): Promise<void> {
    while (!stop.signal.aborted) {
      try {
        await sync();
        hasPublished = true;
        problem = undefined;
      } catch (error) {
        const isNews = messageOf(error) !== problem && !isConflict(error) && !stop.signal.aborted;
        problem = messageOf(error);
        if (isNews) log.warn({ error: problem }, 'cannot keep the certificates up to date');
      }
      await pause(problem ? Math.min(RETRY_MS, options.intervalMs) : options.intervalMs, stop.signal);
    }
  }
  const keeping = keep();

  return {
    whyNotReady: () =>
      hasPublished ? undefined : `the certificate is not published yet${problem ? `: ${problem}` : ''}`,
    owners: () => owners,
    close() {
      stop.abort();
      return keeping;
    },
  };
}
