import { randomBytes } from 'node:crypto';
import { messageOf } from '@tidegate/base';
import { isNotFound, type KubernetesClient, resources } from '@tidegate/kubernetes';
import type { Log } from '@tidegate/runtime';
import type { KubernetesObject } from '@tidegate/workload-rules';

const MOST_WAITING = 1000;
const MOST_REMEMBERED = 4096;
const MESSAGE_LENGTH = 1000;

export interface EventText {
  type: 'Normal' | 'Warning';
  /** In kebab case; the Event's reason is the same in Pascal case. */
  code: string;
  message: string;
}

export interface EventRecorder {
  /** Returns at once. An Event that cannot be written is logged and dropped, since scaling must not wait for it. */
  record(object: KubernetesObject, text: EventText): void;
  /** Resolves when nothing is waiting. */
  flushed(): Promise<void>;
}

const pascalCase = (code: string) => code.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());

/** @param client Its own, so that Events never use up the rate limit of scaling. */
export function createEventRecorder(client: KubernetesClient, identity: string, log: Log): EventRecorder {
  /** A repeated Event raises the count of the first. */
  const written = new Map<string, { name: string; count: number }>();
  let waiting = 0;
  let tail = Promise.resolve();

  async function write({ apiVersion, kind, metadata }: KubernetesObject, text: EventText, time: string): Promise<void> {
    const { namespace, name, uid } = metadata;
    const message = text.message.slice(0, MESSAGE_LENGTH);
    const key = `${uid}/${text.code}/${message}`;
    const earlier = written.get(key);
    written.delete(key);
    if (earlier) {
      const count = earlier.count + 1;
      try {
        await client.patch(resources.events, { namespace, name: earlier.name }, { count, lastTimestamp: time });
        written.set(key, { ...earlier, count });
        return;
      } catch (error) {
        // Events expire.
        if (!isNotFound(error)) throw error;
      }
    }
    const event = await client.create(resources.events, {
      metadata: { namespace, name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}` },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      type: text.type,
      reason: pascalCase(text.code),
      message,
      count: 1,
      firstTimestamp: time,
      lastTimestamp: time,
      source: { component: 'tidegate' },
      reportingComponent: 'tidegate',
      reportingInstance: identity,
    });
    written.set(key, { name: event.metadata.name, count: 1 });
    if (written.size > MOST_REMEMBERED) written.delete(written.keys().next().value ?? '');
  }

  return {
    record(object, text) {
      const { namespace, name } = object.metadata;
      const drop = (error: unknown) =>
        log.warn({ revision: `${namespace}/${name}`, ...text, error: messageOf(error) }, 'an Event was dropped');
      if (waiting >= MOST_WAITING) return drop(`${MOST_WAITING} are waiting already`);
      const time = new Date().toISOString();
      waiting++;
      tail = tail
        .then(() => write(object, text, time))
        .catch(drop)
        .finally(() => waiting--);
    },
    flushed: () => tail,
  };
}
