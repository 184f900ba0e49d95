import { figure } from '@tidegate/base';
import type { Decision, RevisionDetail } from '@tidegate/client';
import { competingClaims } from '@tidegate/client/claims';
import { describeClaim, formatClock, marksOf, roughly } from '@tidegate/client/wording';
import { Badge, Card, Empty, Meter, Table } from './basics.tsx';

export function Claims({ decision }: { decision: Decision }) {
  const claims = competingClaims(decision);
  if (claims.length === 0) return null;
  const most = 1.1 * Math.max(decision.replicas, ...claims.map(({ replicas }) => replicas));
  return (
    <Card title="Claims" aside={<span class="aside">the mark is at the {figure(decision.replicas)} asked for</span>}>
      <Table headings={['Signal', '#Pods', 'Claim', '#Load', '#For each pod', 'Outcome']}>
        {claims.map((claim) => {
          const [load, target, pods, remarks] = describeClaim(claim);
          return (
            <tr key={claim.signal}>
              <th scope="row" class="name">
                {claim.signal}
              </th>
              <td class="number">{claim.won ? <b>{pods}</b> : pods}</td>
              <td class="bar">
                <Meter
                  value={claim.replicas}
                  most={most}
                  mark={decision.replicas}
                  tone={claim.won ? 'busy' : 'quiet'}
                />
              </td>
              <td class="number">{load}</td>
              <td class="number">{target}</td>
              <td>{remarks && <Badge label={remarks} tone={claim.known ? 'busy' : 'held'} />}</td>
            </tr>
          );
        })}
      </Table>
    </Card>
  );
}

export function Working({ decision: { steps, hints } }: { decision: Decision }) {
  return (
    <Card title="How it was decided">
      {steps.length === 0 && <Empty>This decision has no steps.</Empty>}
      <ol class="steps">
        {steps.map(({ stage, text }, index) => (
          <li key={index}>
            <span>{stage === steps[index - 1]?.stage ? '' : stage}</span>
            <p>{text}</p>
          </li>
        ))}
      </ol>
      {hints.length > 0 && (
        <div class="hints">
          <h3>What would change it</h3>
          <ul>
            {hints.map((hint) => (
              <li key={hint}>{hint}</li>
            ))}
          </ul>
        </div>
      )}
    </Card>
  );
}

export function Pods({ decision }: { decision: Decision }) {
  const { pods, readyReplicas, capacity, metric, objective } = decision;
  const field = metric === 'rps' ? 'rps' : 'concurrency';
  const target = readyReplicas > 0 && capacity > 0 ? capacity / readyReplicas : undefined;
  const isLearned = target && roughly(target) === roughly(objective?.learnedTarget ?? 0);
  const most = 1.1 * Math.max(target ?? 0, ...pods.map((pod) => (pod.state === 'reporting' ? pod[field] : 0)));
  // By name, so that rows do not change places every second.
  const sorted = pods.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const notes = [
    pods.length > 0 && pods.length < readyReplicas && `${pods.length} of ${figure(readyReplicas)} shown`,
    pods.length > 0 && target && `${isLearned ? 'learned ' : ''}target ${roughly(target)} each`,
  ];

  return (
    <Card title="Load of each pod" aside={<span class="aside">{notes.filter(Boolean).join(' · ')}</span>}>
      {pods.length === 0 ? (
        <Empty>No pod is reporting.</Empty>
      ) : (
        <Table headings={['Pod', 'Load', '#In flight', '#Req/s', '#Queued']}>
          {sorted.map((pod) => (
            <tr key={pod.name}>
              <th scope="row" class="name">
                {pod.name}
              </th>
              <td class="bar">
                {pod.state === 'reporting' ? (
                  <Meter value={pod[field]} most={most} mark={target} />
                ) : (
                  <Badge label={pod.state} tone={pod.state === 'silent' ? 'held' : 'quiet'} />
                )}
              </td>
              {[pod.concurrency, pod.rps, pod.queuedRequests].map((value, column) => (
                <td key={column} class="number">
                  {pod.state === 'silent' ? '?' : roughly(value)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

export function RecentDecisions({ decisions }: { decisions: Decision[] }) {
  return (
    <Card title="Recent decisions">
      {decisions.length === 0 ? (
        <Empty>Nothing was published in this time.</Empty>
      ) : (
        <Table headings={['Time', 'Pods', '#Ready', 'Reason', 'Explanation']}>
          {decisions.map((decision) => {
            const { time, replicas, desiredReplicas, readyReplicas, reason, explanation } = decision;
            return (
              <tr key={time}>
                <td class="muted">
                  <time dateTime={time}>{formatClock(time)}</time>
                </td>
                <td>
                  {replicas !== desiredReplicas && <span class="muted">{figure(replicas)} → </span>}
                  <b>{figure(desiredReplicas)}</b>
                </td>
                <td class="number">{figure(readyReplicas)}</td>
                <td>
                  <code>{reason}</code> <span class="muted">{marksOf(decision).join(', ')}</span>
                </td>
                <td class="prose">{explanation}</td>
              </tr>
            );
          })}
        </Table>
      )}
    </Card>
  );
}

export function Policy({ detail: { settings, policyValid } }: { detail: RevisionDetail }) {
  return (
    <Card
      title="Policy"
      aside={settings.length > 0 && <span class="aside">other keys have their built-in defaults</span>}
    >
      {settings.length === 0 ? (
        <Empty>{policyValid ? 'Every key has its built-in default.' : 'The policy cannot be used.'}</Empty>
      ) : (
        <Table headings={['Key', 'Value', 'From']}>
          {settings.map(({ key, value, origin }) => (
            <tr key={key}>
              <th scope="row">{key}</th>
              <td>
                <code>{value}</code>
              </td>
              <td class="prose muted">{origin}</td>
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}
