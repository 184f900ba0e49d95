import { CloudWatchClient, GetMetricStatisticsCommand } from '@aws-sdk/client-cloudwatch';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { formatDuration, MINUTE_MS, messageOf, quote, SECOND_MS } from '@tidegate/base';
import type { OpenServer, SourceContext } from '../source.ts';

const AWS_HOST = /(?:^|\.)sqs(?:-fips)?\.([a-z0-9-]+)\.(?:vpce\.)?(?:amazonaws\.com(?:\.cn)?|api\.aws)$/;
const PATH = /^(?:[\w-]+\/)+([\w-]{1,80}(?:\.fifo)?)$/;
const COUNTERS = ['ApproximateNumberOfMessages', 'ApproximateNumberOfMessagesNotVisible'] as const;

/** CloudWatch has a figure for each minute, and the latest minutes are still being added to. */
const RATE = { spanMs: 3 * MINUTE_MS, lagMs: 2 * MINUTE_MS, refreshMs: MINUTE_MS, retryMs: 10 * MINUTE_MS };

/** The latest send rate, if any. It is fetched in the background, so CloudWatch never delays the backlog. */
function sendRate(cloudWatch: CloudWatchClient, queue: string, { log, timeoutMs }: SourceContext) {
  let perSecond: number | undefined;
  let dueMs = 0;

  async function refresh(): Promise<void> {
    const endMs = Math.floor((Date.now() - RATE.lagMs) / MINUTE_MS) * MINUTE_MS;
    const command = new GetMetricStatisticsCommand({
      Namespace: 'AWS/SQS',
      MetricName: 'NumberOfMessagesSent',
      Dimensions: [{ Name: 'QueueName', Value: queue }],
      StartTime: new Date(endMs - RATE.spanMs),
      EndTime: new Date(endMs),
      Period: MINUTE_MS / SECOND_MS,
      Statistics: ['Sum'],
    });
    try {
      const { Datapoints = [] } = await cloudWatch.send(command, { abortSignal: AbortSignal.timeout(timeoutMs) });
      const sent = Datapoints.reduce((sum, { Sum = 0 }) => sum + Sum, 0);
      perSecond = Datapoints.length > 0 ? (sent * SECOND_MS) / RATE.spanMs : undefined;
    } catch (error) {
      perSecond = undefined;
      dueMs = performance.now() + RATE.retryMs;
      log.warn(
        { queue, error: causeOf(error, timeoutMs) },
        'CloudWatch gave no send rate; scaling on the backlog alone',
      );
    }
  }

  return () => {
    if (performance.now() >= dueMs) {
      dueMs = performance.now() + RATE.refreshMs;
      void refresh();
    }
    return perSecond;
  };
}

/** AWS's own messages can quote the signed request, session token included, so only the error's name is kept. */
function causeOf(error: unknown, timeoutMs: number): string {
  const { name, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  if (name === 'AbortError') return `no answer in ${formatDuration(timeoutMs)}`;
  return $metadata?.httpStatusCode ? `${name}, HTTP ${$metadata.httpStatusCode}` : messageOf(error);
}

/** An SQS queue's URL. Credentials, and any other endpoint, come from the SDK's usual settings. */
export const open: OpenServer = ({ url: server }, context) => {
  const { env } = process;
  // The SDK is bundled at a release that supports Node 20, and its notice about later ones is not a line of our log.
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const awsRegion = AWS_HOST.exec(server.hostname)?.[1];
  // The next poll is the retry. Other servers need a region only to sign with.
  const settings = { region: awsRegion ?? env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1', maxAttempts: 1 };
  const sqs = new SQSClient(settings);
  // AWS has no figures for a queue that is not on AWS.
  const hasRates = awsRegion ?? env.AWS_ENDPOINT_URL_CLOUDWATCH ?? env.AWS_ENDPOINT_URL;
  const cloudWatch = hasRates ? new CloudWatchClient(settings) : undefined;

  return {
    reader(path) {
      const name = PATH.exec(path)?.[1];
      if (!name) throw new Error(`the path must be ACCOUNT/QUEUE, not ${quote(path)}`);
      const rate = cloudWatch && sendRate(cloudWatch, name, context);
      return async () => {
        const command = new GetQueueAttributesCommand({
          QueueUrl: `${server.origin}/${path}`,
          AttributeNames: [...COUNTERS],
        });
        const { Attributes } = await sqs
          .send(command, { abortSignal: AbortSignal.timeout(context.timeoutMs) })
          .catch((cause) => {
            throw new Error(`SQS at ${server.host}: ${causeOf(cause, context.timeoutMs)}`);
          });
        const [ready = Number.NaN, inFlight = Number.NaN] = COUNTERS.map((counter) => Number(Attributes?.[counter]));
        if (Number.isNaN(ready + inFlight))
          throw new Error(`SQS at ${server.host} answered without the queue's counters`);
        return { ready, inFlight, arrivalsPerSecond: rate?.() };
      };
    },
    async close() {
      sqs.destroy();
      cloudWatch?.destroy();
    },
  };
};
