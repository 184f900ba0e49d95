import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { GetQueueAttributesCommand, SQSClient, type SQSClientConfig } from '@aws-sdk/client-sqs';
import { MINUTE_MS, quote } from '@tidegate/base';
import type { OpenServer, Reading } from '../source.ts';
import { recentPeak } from './recent-peak.ts';
import { type AwsError, awsCauseOf } from './sqs-cause.ts';
import { sendRate } from './sqs-send-rate.ts';

const AWS_HOST = /(?:^|\.)sqs(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?(?:amazonaws\.com(?:\.cn)?|api\.aws)$/;
/** With no region, it is us-east-1. */
const OLDER_AWS_HOST = /^(?:([a-z0-9-]+)\.)?queue\.amazonaws\.com(?:\.cn)?$/;
const PATH = /^(?:[\w-]+\/)*([\w-]+)\/([\w-]{1,80}(?:\.fifo)?)$/;
const COUNTERS = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;
const NO_CREDENTIALS = { accessKeyId: 'none', secretAccessKey: 'none' };

export function awsRegionOf(hostname: string): string | undefined {
  const older = OLDER_AWS_HOST.exec(hostname);
  return older ? (older[1] ?? 'us-east-1') : AWS_HOST.exec(hostname)?.[1];
}

/** The SDK's endpoint settings hold where there are some. Otherwise the server is the one that the entry names. */
function endpointSettings(origin: string, region: string | undefined): SQSClientConfig {
  const usual = new SQSClient({ region }).config.endpointProvider;
  return {
    // With this on, the SDK passes over its own settings, and prints a warning for each call.
    useQueueUrlAsEndpoint: false,
    endpointProvider: (given, context) =>
      given.Endpoint || (region && (given.UseFIPS || given.UseDualStack))
        ? usual(given, context)
        : { url: new URL(origin) },
  };
}

/**
 * A FIFO queue feeds one worker for each message group, and does not tell how many groups it has. So workers may only
 * double what was lately in flight: with many groups that soon rises, and with few it does not.
 */
function fifoLimit(): (inFlight: number) => Reading['state'] {
  const peak = recentPeak(MINUTE_MS);
  return (inFlight) => ({ limit: 'is FIFO and has few messages in flight', mostWorkers: 2 * peak(inFlight) + 1 });
}

/** An SQS queue's URL. Credentials, and any other endpoint, come from the SDK's usual settings. */
export const open: OpenServer = ({ url: server, origin, settings: entrySettings }, context) => {
  if (Object.keys(entrySettings).length > 0) {
    throw new Error(`the entry for ${origin} in --allow has a query server's settings, so it serves no queue`);
  }
  const { env } = process;
  // The SDK is bundled at a release that supports Node 20, and its notice about later ones is not a line of our log.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const awsRegion = awsRegionOf(server.hostname);
  // The next poll is the retry. Other servers need a region only to sign with.
  const settings = { region: awsRegion ?? env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1', maxAttempts: 1 };
  const sqsSettings = { ...settings, ...endpointSettings(origin, awsRegion) };
  const sqs = new SQSClient(sqsSettings);
  const anonymous = new SQSClient({ ...sqsSettings, credentials: NO_CREDENTIALS });
  // AWS has no figures for a queue that is not on AWS.
  const hasRates = awsRegion ?? env.AWS_ENDPOINT_URL_CLOUDWATCH ?? env.AWS_ENDPOINT_URL;
  const cloudWatch = hasRates ? new CloudWatchClient(settings) : undefined;
  let isSqs = awsRegion !== undefined;

  async function ask(client: SQSClient, QueueUrl: string): Promise<Reading> {
    const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...COUNTERS] });
    const { Attributes } = await client.send(command, { abortSignal: AbortSignal.timeout(context.timeoutMs) });
    const [ready = Number.NaN, inFlight = Number.NaN] = COUNTERS.map((counter) => Number(Attributes?.[counter]));
    if (Number.isNaN(ready + inFlight)) throw new Error("the answer lacks the queue's counters");
    return { ready, inFlight };
  }

  /** The entry may be meant for queries, and AWS's credentials are not for such a server. */
  async function requireSqs(queueUrl: string): Promise<void> {
    await ask(anonymous, queueUrl).catch((error: AwsError) => {
      if ('__type' in error || error.$metadata?.requestId) return;
      const status = error.$metadata?.httpStatusCode;
      throw status ? new Error(`HTTP ${status}, with an answer that is not SQS's`) : error;
    });
    isSqs = true;
  }

  return {
    reader(path) {
      const [, account, queue] = PATH.exec(path) ?? [];
      if (!account || !queue) throw new Error(`the path must be ACCOUNT/QUEUE, not ${quote(path)}`);
      const queueUrl = `${server.origin}/${path}`;
      const rate = cloudWatch && sendRate(cloudWatch, { account, queue }, context);
      const limit = queue.endsWith('.fifo') ? fifoLimit() : undefined;
      return async () => {
        try {
          if (!isSqs) await requireSqs(queueUrl);
          const counters = await ask(sqs, queueUrl);
          return { ...counters, arrivalsPerSecond: rate?.(), state: limit?.(counters.inFlight) };
        } catch (cause) {
          throw new Error(`SQS at ${server.host}: ${awsCauseOf(cause, context.timeoutMs)}`);
        }
      };
    },
    async close() {
      for (const client of [sqs, anonymous, cloudWatch]) client?.destroy();
    },
  };
};
