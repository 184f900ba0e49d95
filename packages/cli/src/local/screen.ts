import { styleText } from 'node:util';
import { SECOND_MS } from '@tidegate/base';
import { conditionsOf } from '@tidegate/client/conditions';
import { type DecisionRecord, type RevisionName, revisionId } from '@tidegate/protocol';
import { formatAddress, type Log, logListening, print, printable, wrap } from '@tidegate/runtime';
import { formatCondition, formatDecisionLine } from '../terminal/format.ts';
import { USUAL_API_ADDRESS } from './flags.ts';
import { describeClaims, describeSchedule, describeSignals } from './signal-rows.ts';
import type { LocalSystem } from './system.ts';

/** What `run` and `demo` show. */
export interface Screen {
  addresses(system: LocalSystem, revision: RevisionName): void;
  decision(decision: DecisionRecord): void;
  /** A remark of our own among the decisions. */
  say(text: string): void;
  close?(): void;
}

/** A new reason for the same number is shown once it has lasted this long. Those that pass sooner are noise. */
const REASON_SETTLES_MS = 2 * SECOND_MS;

const widthOfScreen = () => Math.min(process.stdout.columns || 100, 120) - 1;

function style(format: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(format, text) : text;
}

/** Stdout has decisions and nothing else. */
export function jsonScreen(log: Log): Screen {
  return {
    addresses({ app, api, natsUrls }) {
      log.info({ url: natsUrls.join(',') }, 'using NATS');
      logListening(log, 'api', api);
      if (app) logListening(log, 'app', app);
    },
    decision: (decision) => print(JSON.stringify(decision)),
    say: (text) => log.info(text),
  };
}

/** One line in a file or a pipe. A terminal would break that anywhere, so there the explanation goes beneath. */
function formatDecision(decision: DecisionRecord): string {
  const line = formatDecisionLine(decision);
  const claims = describeClaims(decision);
  const claimsText = claims ? [printable(`Claims: ${claims}.`)] : [];
  if (!process.stdout.isTTY) return [line, ...claimsText].join(' ');
  const split = line.indexOf(': ');
  const [heading, explanation] = [line.slice(0, split), line.slice(split + 2)];
  const change = decision.desiredReplicas - decision.replicas;
  const colored = change === 0 ? heading : style(change > 0 ? 'green' : 'cyan', heading);
  const beneath = (text: string) => style('dim', wrap(text, ' '.repeat('00:00:00  '.length), widthOfScreen()));
  return [colored, ...[explanation, ...claimsText].map(beneath)].join('\n');
}

/** What to do about each condition that has begun, and a word on each that has cleared. */
function conditionNews(decision: DecisionRecord, earlier: DecisionRecord | undefined): string[] {
  const onlyIn = (one: DecisionRecord | undefined, other: DecisionRecord | undefined) =>
    conditionsOf(one).filter(({ code }) => !other?.conditions.some((each) => each === code));
  return [
    ...onlyIn(earlier, decision).map(({ code }) => style('green', printable(`${code} has cleared.`))),
    ...onlyIn(decision, earlier).map((text) =>
      style('yellow', wrap(printable(formatCondition(text)), '', widthOfScreen())),
    ),
  ];
}

const reasonOf = ({ reason, held, panic, claims }: DecisionRecord) =>
  `${reason} ${held} ${panic} ${claims?.find(({ won }) => won)?.signal}`;

export function textScreen(): Screen {
  let shown: DecisionRecord | undefined;
  let waiting: { decision: DecisionRecord; timer: NodeJS.Timeout } | undefined;

  function forgetWaiting(): void {
    clearTimeout(waiting?.timer);
    waiting = undefined;
  }

  function show(decision: DecisionRecord): void {
    forgetWaiting();
    print([formatDecision(decision), ...conditionNews(decision, shown)].join('\n'));
    shown = decision;
  }

  return {
    addresses({ app, api, dashboardUrl, natsUrls, policy }, revision) {
      const elsewhere = formatAddress(api) === formatAddress(USUAL_API_ADDRESS) ? '' : ` --gateway ${dashboardUrl}`;
      const rows = {
        App: app ? [`http://${formatAddress(app)}`] : [],
        Dashboard: [dashboardUrl],
        NATS: [natsUrls.join(',')],
        Signals: describeSignals(policy),
        Schedule: describeSchedule(policy),
        'Ask why': [`tidegate explain ${revisionId(revision)}${elsewhere}`],
      };
      const lines = Object.entries(rows).flatMap(([label, texts]) =>
        texts.map((text, index) => `  ${style('dim', (index === 0 ? label : '').padEnd(11))}${printable(text)}`),
      );
      print(
        [style('bold', `Tidegate is scaling ${revisionId(revision)}. Ctrl-C stops it.`), '', ...lines, ''].join('\n'),
      );
    },

    decision(decision) {
      if (decision.desiredReplicas !== shown?.desiredReplicas) return show(decision);
      if (String(decision.conditions) !== String(shown.conditions)) return show(decision);
      if (waiting && reasonOf(waiting.decision) === reasonOf(decision)) return;
      forgetWaiting();
      if (reasonOf(decision) === reasonOf(shown)) return;
      waiting = { decision, timer: setTimeout(show, REASON_SETTLES_MS, decision).unref() };
    },

    say: (text) => print(`\n${style('bold', wrap(text, '', widthOfScreen()))}`),
    close: forgetWaiting,
  };
}
