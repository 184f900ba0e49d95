import { randomUUID } from 'node:crypto';
import { InputError, nearest, quote, readValue, values } from '@tidegate/base';
import { natsFlags, storageFlags } from '@tidegate/bus';
import { POLICY_PREFIX, policyKeys, spellingsOf } from '@tidegate/core/policy';
import { policyOf, revisionId, revisionName, revisionRecord } from '@tidegate/protocol';
import { annotationName, defineCommand, flag, jsonFlag, print, printable } from '@tidegate/runtime';
import { withRegistry } from '../connection/with-registry.ts';
import { changeAnnotations } from '../local/annotations.ts';
import { ownerOf } from '../local/name-owner.ts';

function annotationToUnset(key: string): string {
  const name = annotationName(key);
  if (policyKeys.some((known) => spellingsOf(known).includes(name))) return name;
  const closest = nearest(
    key.replace(POLICY_PREFIX, ''),
    policyKeys.map((known) => known.name),
  );
  throw new InputError(`--unset: ${quote(key)} is not a policy key; did you mean ${closest}?`);
}

export const command = defineCommand({
  name: 'set',
  description: `
    Registers a revision that no actuator manages, for when you start and stop the pods yourself. Put
    'tidegate queue-proxy' in front of each pod, follow the decisions with 'tidegate watch' or tidegate/client,
    and apply desiredReplicas in your own way.

    The pods that report are its ready pods. One that stops without draining counts as unknown for a window, and
    scale does not fall meanwhile.

    On a revision that exists, it changes only what you name.`,
  examples: [
    'tidegate set shop/web --nats 127.0.0.1:4222 --target 10 --max-scale 20',
    'tidegate set shop/web --nats 127.0.0.1:4222 --replicas 4',
    'tidegate set shop/web --nats 127.0.0.1:4222 --unset max-scale',
  ],
  positionals: ['NAMESPACE/NAME'],
  flags: {
    replicas: flag.optional('replicas', values.integer(0), 'How many pods you have asked for, ready or not.', {
      whenUnset: 'as before; 0 for a new revision',
    }),
    unset: flag.repeated('unset', values.text('KEY'), 'A policy key to put back to its default.'),
    json: jsonFlag,
    ...natsFlags,
    ...storageFlags,
  },
  takesPolicy: true,
  async run({ flags, positionals: [text = ''], annotations, log }) {
    const revision = readValue(revisionName, text, 'the revision');
    const unset = flags.unset.map(annotationToUnset);

    await withRegistry(flags, log, async (registry) => {
      const stored = await registry.get(revision);
      const owner = stored && stored.manager !== 'NONE' && ownerOf(stored);
      if (owner) throw new InputError(`${revisionId(revision)} belongs to ${owner}; change its policy there`);

      const before = stored?.manager === 'NONE' ? stored : revisionRecord({ ...revision, uid: randomUUID() });
      const record = {
        ...before,
        annotations: changeAnnotations(before.annotations, { set: annotations, unset }),
        replicas: flags.replicas ?? before.replicas,
      };
      const { settings } = policyOf(record);
      await registry.put(record);

      if (flags.json)
        return print(JSON.stringify({ ...revision, replicas: record.replicas, annotations: record.annotations }));
      const policy = settings.map(({ key, text }) => `${key}=${text}`).join(' ') || 'the default policy';
      const verb = before === stored ? 'updated' : 'registered';
      print(printable(`${verb} ${revisionId(revision)}: replicas ${record.replicas}, ${policy}`));
    });
  },
});
