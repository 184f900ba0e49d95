import { chart } from './chart.ts';
import { assumptionsOf, type Comparison, type Result, tableOf } from './comparison.ts';
import { objectiveNotesOf, objectiveTableOf } from './objectives.ts';

const COLORS = ['#0a84c6', '#e07b00', '#8f62d6', '#1a9b68', '#d1477a', '#8a8a2c'];

const STYLE = `
:root { color-scheme: light dark; --faint: #8884; --soft: light-dark(#5f6670, #9aa1ab); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: 0; } h2 { font-size: 1rem; margin: 1.5rem 0 0.25rem; }
h3 { font-size: 0.9rem; font-weight: normal; margin: 0.25rem 0 0; } section + section { margin-top: 4rem; }
.wide { overflow-x: auto; } .wide + .wide { margin-top: 1.5rem; } tbody th { font-weight: normal; } :is(h1, h2) small { font-size: 0.85rem; margin-left: 0.75rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 0.35rem 0.6rem; text-align: right; border-bottom: 1px solid var(--faint); }
tr > :first-child { text-align: left; } small { color: var(--soft); font-weight: normal; }
.key::before { content: "━ "; color: var(--color); font-weight: bold; } h2 .key { font-weight: normal; margin-left: 1rem; }
svg text { font-size: 12px; fill: var(--soft); } .grid { stroke: var(--faint); }
.area { fill: var(--color); opacity: 0.22; }
.line { fill: none; stroke: var(--color, var(--soft)); stroke-width: 1.6; stroke-linejoin: round; }
${COLORS.map((color, index) => `.policy-${index} { --color: ${color}; }`).join(' ')}`;

const escaped = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const classOf = (index: number): string => `policy-${index % COLORS.length}`;

const key = (label: string, index: number) => `<span class="key ${classOf(index)}">${escaped(label)}</span>`;

function table([heading, ...rows]: string[][], results: Result[]): string {
  if (!heading) return '';
  const keyOf = (label: string) =>
    key(
      label,
      results.findIndex((result) => result.label === label),
    );
  const body = rows.map(
    ([label = '', ...cells]) =>
      `<tr><th scope="row">${keyOf(label)}</th>${cells.map((cell) => `<td>${escaped(cell)}</td>`).join('')}</tr>`,
  );
  const head = heading.map((cell) => `<th scope="col">${cell}</th>`).join('');
  return `<div class="wide"><table><thead><tr>${head}</tr></thead><tbody>${body.join('')}</tbody></table></div>`;
}

/** A chart for each policy, since their lines would hide each other. They share a scale. */
function podCharts(results: Result[]): string {
  const mostPods = Math.max(...results.map(({ outcome }) => outcome.peakPods));
  const charts = results.map(({ label, outcome: { timeline } }, index) => {
    const className = classOf(index);
    const series = [
      { values: timeline.map(({ ready }) => ready), className, filled: true },
      { values: timeline.map(({ desired }) => desired), className },
    ];
    return `<h3>${key(label, index)}</h3>${chart(`Pods under ${escaped(label)}`, series, mostPods)}`;
  });
  return `<h2>Pods <small>The line is those asked for; the shade is those ready.</small></h2>${charts.join('')}`;
}

function lateChart(results: Result[]): string {
  const series = results.map(({ outcome }, index) => {
    let total = 0;
    const values = outcome.timeline.map(({ late }) => {
      total += late;
      return total;
    });
    return { values, className: classOf(index) };
  });
  const keys = results.map(({ label }, index) => key(label, index)).join('');
  // The first policy is drawn last, on top.
  return `<h2>Late requests so far${keys}</h2>${chart('Late requests so far', series.reverse())}`;
}

function section(comparison: Comparison): string {
  const { scenario, results } = comparison;
  const arrivals = results[0]?.outcome.timeline.map((second) => second.arrivals) ?? [];
  return `<section><h1>${escaped(scenario.name)} <small>a Tidegate simulation</small></h1>
<p>${escaped(scenario.description)}</p>
${table(tableOf(comparison), results)}
${table(objectiveTableOf(comparison), results)}
<p><small>${escaped([...objectiveNotesOf(comparison), ...assumptionsOf(comparison)].join(' '))}</small></p>
<h2>Requests a second</h2>${chart('Requests a second', [{ values: arrivals, className: '' }])}
${podCharts(results)}
${lateChart(results)}</section>`;
}

/** One page with no scripts and nothing to fetch. */
export function htmlReport(comparisons: Comparison[]): string {
  return `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tidegate simulation</title><style>${STYLE}</style>
${comparisons.map(section).join('\n')}
</html>
`;
}
