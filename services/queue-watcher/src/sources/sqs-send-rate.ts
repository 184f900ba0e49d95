import { type CloudWatchClient, GetMetricDataCommand, GetMetricStatisticsCommand } from '@aws-sdk/client-cloudwatch';
import { MINUTE_MS, SECOND_MS } from '@tidegate/base';
import type { SourceContext } from '../source.ts';
import { awsCauseOf } from './sqs-cause.ts';

/** CloudWatch has a figure for each minute, and the latest minutes are still being added to. */
const RATE = { spanMs: 3 * MINUTE_MS, lagMs: 2 * MINUTE_MS, refreshMs: MINUTE_MS, retryMs: 10 * MINUTE_MS };

export interface QueueName {
  account: string;
  queue: string;
}

/** The messages sent in each minute of the span. */
async function fetchSends(cloudWatch: CloudWatchClient, { account, queue }: QueueName, abortSignal: AbortSignal) {
  const endMs = Math.floor((Date.now() - RATE.lagMs) / MINUTE_MS) * MINUTE_MS;
  const span = { StartTime: new Date(endMs - RATE.spanMs), EndTime: new Date(endMs) };
  const Dimensions = [{ Name: 'QueueName', Value: queue }];
  const Metric = { Namespace: 'AWS/SQS', MetricName: 'NumberOfMessagesSent', Dimensions };
  const Period = MINUTE_MS / SECOND_MS;

  // Not all credentials tell their account, and the SDK reads this variable only along with an access key.
  const { accountId = process.env.AWS_ACCOUNT_ID ?? account } = await cloudWatch.config.credentials();
  if (accountId === account) {
    const command = new GetMetricStatisticsCommand({ ...Metric, ...span, Period, Statistics: ['Sum'] });
    const { Datapoints = [] } = await cloudWatch.send(command, { abortSignal });
    return Datapoints.map(({ Sum = 0 }) => Sum);
  }
  // Only this call can name an account. The other would answer for a queue of the same name in the caller's own.
  const MetricDataQueries = [{ Id: 'sent', AccountId: account, MetricStat: { Metric, Period, Stat: 'Sum' } }];
  const answer = await cloudWatch.send(new GetMetricDataCommand({ ...span, MetricDataQueries }), { abortSignal });
  const { StatusCode, Values = [] } = answer.MetricDataResults?.[0] ?? {};
  if (StatusCode === 'Forbidden') throw new Error(`account ${account} does not share its metrics with ${accountId}`);
  return Values;
}

/** The latest send rate, if any. It is fetched in the background, so CloudWatch never delays the backlog. */
export function sendRate(cloudWatch: CloudWatchClient, name: QueueName, { log, timeoutMs }: SourceContext) {
  let perSecond: number | undefined;
  let dueMs = 0;

  async function refresh(): Promise<void> {
    try {
      const sends = await fetchSends(cloudWatch, name, AbortSignal.timeout(timeoutMs));
      const sent = sends.reduce((sum, each) => sum + each, 0);
      perSecond = sends.length > 0 ? (sent * SECOND_MS) / RATE.spanMs : undefined;
    } catch (cause) {
      perSecond = undefined;
      dueMs = performance.now() + RATE.retryMs;
      const error = awsCauseOf(cause, timeoutMs);
      log.warn({ ...name, error }, 'CloudWatch gave no send rate; scaling on the backlog alone');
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
