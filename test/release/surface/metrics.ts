import { addFacts, type Facts } from './surface.ts';

/** The type and labels of each of our metrics in a scrape. Labels show only on a metric that has a sample. */
export function metricsIn(scrape: string): Facts {
  const facts: Facts = {};
  let metric = '';
  for (const line of scrape.split('\n')) {
    const [, name, type] = /^# TYPE (\w+) (\w+)/.exec(line) ?? [];
    if (name) metric = name;
    if (!metric.startsWith('tidegate_')) continue;
    if (name) addFacts(facts, metric, type);
    else if (line.startsWith(metric)) {
      const labels = [...line.matchAll(/[{,](\w+)="/g)].map(([, label]) => `label ${label}`);
      addFacts(facts, metric, 'sampled', ...labels);
    }
  }
  return facts;
}
