// KEDA's triggers that read a server: the queues, and Prometheus. Each becomes a signal of the queue watcher.
import { POLICY_PREFIX } from '@tidegate/core/policy';
import type { Draft } from './draft.ts';
import type { Field } from './field.ts';

export interface Trigger {
  field: Field;
  metadata: Field;
  name?: string;
}

/** What a trigger became. `undefined` in its place means that the trigger has been named as lost. */
export interface Carried {
  signal: string;
  target: number;
}

type Converter = (trigger: Trigger, draft: Draft) => Carried | undefined;

const ADDRESS_VARIABLE = /^(address|host|port|queueURL)FromEnv$/;
const CREDENTIAL =
  /^(username|password|connection|aws(AccessKeyID|SecretAccessKey|SessionToken)|authModes|identityOwner|bearerToken)/i;
export const CREDENTIALS_ADVICE =
  "Credentials never go in annotations. Give them to the queue watcher, in the server's entry of the chart's queueWatcher.allowSecret, or for SQS as the AWS SDK's usual credentials.";

/** A password may hold any character, so all up to the last `@` is taken for credentials. */
function readAddress(field: Field) {
  const [, scheme, credentials, host, port, path = '', query] =
    /^(?:([a-z]+):\/\/)?(.*@)?([\w.-]+|\[[\da-f:]+\])(?::(\d+))?(\/[^?#\s]*)?([?#].*)?$/is.exec(field.text() ?? '') ??
    [];
  if (credentials) field.lose(CREDENTIALS_ADVICE, 'its credentials');
  if (query)
    field.lose("What follows a ? is left out. Files for TLS go in the server's entry of --allow.", 'its options');
  if (!host) return undefined;
  return { scheme: scheme?.toLowerCase(), host, path, server: port ? `${host}:${port}` : host, port };
}

function loseAccess({ metadata }: Trigger): void {
  for (const name of metadata.names()) if (CREDENTIAL.test(name)) metadata.at(name).loseIfGiven(CREDENTIALS_ADVICE);
  metadata
    .at('unsafeSsl')
    .loseUnless([false], "Certificates are always checked. Add ?ca-file=FILE to the server's entry.");
  metadata.at('timeout').loseIfGiven('The queue watcher waits 3 seconds for a queue, and 5 for a query.');
}

function allow(entry: string, draft: Draft): void {
  draft.allow.add(entry);
  const [, host] = /:\/\/([a-z][a-z0-9-]*)(?:[:/?]|$)/.exec(entry) ?? [];
  if (host)
    draft.notes.add(
      `The queue watcher looks ${host} up in Tidegate's namespace. Write ${host}.NAMESPACE if it is elsewhere.`,
    );
}

interface Queue {
  scheme: string;
  /** `undefined` where the manifest does not give it. */
  server?: string;
  /** `undefined` for each part that it does not give. */
  path: (string | undefined)[];
  /** The path with placeholders. */
  form: string[];
  target: number;
  /** Follows the server in its entry of `--allow`. */
  options?: string;
}

/** A `:` may stay, as Redis's keys have many. */
const encode = (part: string) => encodeURIComponent(part.replace(/\p{Cs}/gu, '\uFFFD')).replaceAll('%3A', ':');

function carryQueue(trigger: Trigger, queue: Queue, draft: Draft): Carried | undefined {
  const { field, metadata, name } = trigger;
  const { scheme, server, path, form, target, options = '' } = queue;
  loseAccess(trigger);
  const suffix = draft.suffixFor('queue', name ?? path.at(-1));
  const key = `queue-uri${suffix}`;
  const origin = `${scheme}://${server ?? 'HOST:PORT'}`;
  const uri = [origin, ...path.map((part, index) => (part === undefined ? form[index] : encode(part)))].join('/');
  const isWhole = server !== undefined && !path.includes(undefined);
  const settings = { [key]: isWhole ? uri : undefined, [`target-messages-per-worker${suffix}`]: target };
  if (!draft.carry(field, settings)) return undefined;

  const variables = isWhole ? [] : metadata.names().filter((each) => ADDRESS_VARIABLE.test(each));
  const origins = variables.map((each) => `the variable ${metadata.at(each).text()}`);
  if (isWhole || draft.ownValue(key) !== undefined) {
    if (isWhole) allow(origin + options, draft);
    return { signal: `queue${suffix}`, target };
  }
  const authentication = field.at('authenticationRef').at('name').text();
  const source = [...origins, ...(authentication ? [`the authentication ${authentication}`] : [])].join(' or ');
  draft.blanks[key] = uri;
  draft.hasLostWaker = true;
  draft.allow.add(origin + options);
  metadata
    .at(variables[0] ?? 'host', 'queueURL', 'address', 'server')
    .lose(
      `The queue's address ${source ? `comes from ${source}` : 'is not given in full'}. Fill in ${POLICY_PREFIX}${key}: ${uri}, with no credentials. Until then the queue is not read.`,
      'address',
    );
  return { signal: `queue${suffix}`, target };
}

function redisOf({ metadata }: Trigger) {
  const [address, port] = [readAddress(metadata.at('address', 'host')), metadata.at('port').count()];
  const isComplete = address && (address.port || !metadata.at('portFromEnv').isGiven || port);
  const server = isComplete ? `${address.host}:${address.port ?? port ?? 6379}` : undefined;
  const database = metadata.at('databaseIndex').count() ?? 0;
  const isTls = metadata.at('enableTLS').flag() || address?.scheme === 'rediss';
  return { scheme: isTls ? 'rediss' : 'redis', server, database: `${database}` };
}

const redis: Converter = (trigger, draft) => {
  const { database, ...server } = redisOf(trigger);
  const path = [database, trigger.metadata.at('listName').text()];
  const target = trigger.metadata.at('listLength').number() ?? 5;
  return carryQueue(trigger, { ...server, path, form: ['DB', 'KEY'], target }, draft);
};

const redisStreams: Converter = (trigger, draft) => {
  const { field, metadata } = trigger;
  const group = metadata.at('consumerGroup').text();
  if (!group)
    return field.lose(
      "A stream is read by a consumer group's backlog. Set queue-uri: redis://HOST:PORT/DB/KEY/GROUP.",
      'redis-streams',
    );
  const { database, ...server } = redisOf(trigger);
  const target = metadata.at('lagCount').number() || (metadata.at('pendingEntriesCount').number() ?? 5);
  draft.notes.add("A stream's backlog is its lag and its pending entries together, where KEDA counted one of them.");
  const path = [database, metadata.at('stream').text(), group];
  return carryQueue(trigger, { ...server, path, form: ['DB', 'KEY', 'GROUP'], target }, draft);
};

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

const rabbitmq: Converter = (trigger, draft) => {
  const { field, metadata } = trigger;
  if ((metadata.at('mode').text() ?? 'QueueLength') !== 'QueueLength') {
    return field.lose(
      'A queue is scaled on its length. For a rate, set queue-uri with seconds-to-process-one-job, or use a query.',
      'rabbitmq',
    );
  }
  if (metadata.at('useRegex').flag()) {
    return field.lose('A queue-uri names one queue. Give each a label, or add them up in a query.', 'rabbitmq');
  }
  metadata
    .at('excludeUnacknowledged')
    .loseUnless(
      [false],
      'Unacknowledged messages count if the watcher has the management API. Leave that out of its entry.',
    );
  metadata.at('protocol').loseUnless(['auto', 'amqp', 'http'], 'It must be auto, amqp or http. Correct it.');
  const address = readAddress(metadata.at('host'));
  const isManagement = address?.scheme?.startsWith('http');
  const scheme = address?.scheme?.endsWith('s') ? 'amqps' : 'amqp';
  const server = isManagement ? `${address?.host}:${scheme === 'amqps' ? 5671 : 5672}` : address?.server;
  if (isManagement)
    metadata.at('host').lose(`It is the management API's address. AMQP is taken to be at ${server}; check that.`);
  else if (metadata.at('protocol').text() !== 'http') {
    draft.notes.add(
      "Over AMQP, messages in flight cannot be seen. Add ?management=URL to RabbitMQ's entry to count them.",
    );
  }
  const cut = address?.path.lastIndexOf('/') ?? 0;
  const host = metadata.at('vhostName', 'vHostName').text() ?? (address && decoded(address.path.slice(cut + 1) || '/'));
  const queue = {
    scheme,
    server,
    path: [host, metadata.at('queueName').text()],
    form: ['VHOST', 'QUEUE'],
    target: metadata.at('value', 'queueLength').number() ?? 20,
    options: isManagement
      ? `?management=${address?.scheme}://${address?.server}${address?.path.slice(0, Math.max(cut, 0))}`
      : '',
  };
  return carryQueue(trigger, queue, draft);
};

const sqs: Converter = (trigger, draft) => {
  const { metadata } = trigger;
  const [given, region] = [readAddress(metadata.at('queueURL')), metadata.at('awsRegion')];
  // KEDA takes a queue's bare name too.
  const address = given?.scheme ? given : undefined;
  const [account, queue = given?.scheme ? undefined : given?.host] = address?.path.split('/').filter(Boolean) ?? [];
  const server = address?.server ?? (region.text() && `sqs.${region.text()}.amazonaws.com`);
  region.loseUnless(
    server?.split('.') ?? [],
    "The region is read from the queue's URL. Set AWS_REGION for the queue watcher.",
  );
  metadata.at('awsEndpoint').loseIfGiven('Set AWS_ENDPOINT_URL_SQS for the queue watcher.');
  metadata
    .at('scaleOnInFlight')
    .loseUnless([true], 'Messages in flight always count. Raise the target by what one worker holds.');
  metadata.at('scaleOnDelayed').loseUnless([false], 'Delayed messages count only once they are visible.');
  const target = metadata.at('queueLength').number() ?? 5;
  const scheme = address?.scheme ?? 'https';
  return carryQueue(trigger, { scheme, server, path: [account, queue], form: ['ACCOUNT', 'QUEUE'], target }, draft);
};

const jetStream: Converter = (trigger, draft) => {
  const { metadata } = trigger;
  const endpoint = metadata.at('natsServerMonitoringEndpoint');
  const address = readAddress(endpoint);
  const server = address && `${address.host}:4222`;
  if (server)
    endpoint.lose(`The queue watcher connects as a client, and takes the server to be at ${server}; check that.`);
  metadata.at('account').loseUnless(['$g'], "The account is that of the queue watcher's credentials for this server.");
  metadata.at('useHttps').loseUnless([false], 'If clients need TLS too, write tls:// in queue-uri.');
  const path = [metadata.at('stream').text(), metadata.at('consumer').text()];
  const target = metadata.at('lagThreshold').number() ?? 10;
  return carryQueue(trigger, { scheme: 'nats', server, path, form: ['STREAM', 'CONSUMER'], target }, draft);
};

const beanstalkd: Converter = (trigger, draft) => {
  const { field, metadata } = trigger;
  const target = metadata.at('value').number();
  if (target === undefined) return field.lose('It has no value. Set queue-uri and its target by hand.', 'beanstalkd');
  metadata.at('includeDelayed').loseUnless([false], 'Delayed jobs count only once they are ready.');
  const [server, path] = [readAddress(metadata.at('server'))?.server, [metadata.at('tube').text()]];
  return carryQueue(trigger, { scheme: 'beanstalk', server, path, form: ['TUBE'], target }, draft);
};

const prometheus: Converter = (trigger, draft) => {
  const { field, metadata, name } = trigger;
  const [query, target] = [metadata.at('query').text(), metadata.at('threshold').number()];
  const address = readAddress(metadata.at('serverAddress'));
  if (!query || target === undefined || !address) {
    return field.lose(
      'It needs a serverAddress, a query and a threshold. Set query, query-target and query-server.',
      'prometheus',
    );
  }
  const server = `${address.scheme ?? 'http'}://${address.server}${address.path.replace(/\/$/, '')}`;
  const suffix = draft.suffixFor('query', name);
  const settings = { [`query${suffix}`]: query, [`query-target${suffix}`]: target, [`query-server${suffix}`]: server };
  if (!draft.carry(field, settings)) return undefined;
  allow(server, draft);
  loseAccess(trigger);
  const onEmpty =
    'KEDA took an empty result for 0. To Tidegate it is unknown, and no pod is removed. If no series means no load, end the query with "or vector(0)".';
  metadata.at('ignoreNullValues').loseUnless([false], onEmpty);
  if (!metadata.at('ignoreNullValues').isGiven && !/\bvector\(/.test(query)) draft.notes.add(onEmpty);
  for (const each of ['customHeaders', 'cortexOrgID', 'tenantName']) {
    metadata
      .at(each)
      .loseIfGiven("For the header X-Scope-OrgID, add ?tenant=NAME to the server's entry. No other is sent.");
  }
  for (const each of ['namespace', 'queryParameters']) {
    metadata.at(each).loseIfGiven('Only the query is sent. Put what this selects into its labels.');
  }
  return { signal: `query${suffix}`, target };
};

export const SERVER_TRIGGERS = new Map<string, Converter>([
  ['redis', redis],
  ['redis-streams', redisStreams],
  ['rabbitmq', rabbitmq],
  ['aws-sqs-queue', sqs],
  ['nats-jetstream', jetStream],
  ['beanstalkd', beanstalkd],
  ['prometheus', prometheus],
]);
