import type { Checkout } from '../support/checkout.ts';
import { annotationsOf } from '../surface/annotations.ts';
import { chartValuesOf } from '../surface/chart.ts';
import { commandsOf } from '../surface/commands.ts';
import { exportsOf } from '../surface/exports.ts';
import { servicesOf } from '../surface/services.ts';
import { formatFacts } from '../surface/surface.ts';

export async function surfaceFiles(release: Checkout) {
  const surface = {
    exports: await exportsOf(release),
    commands: await commandsOf(release),
    annotations: await annotationsOf(release),
    chart: chartValuesOf(release),
    ...(await servicesOf(release)),
  };
  return Object.fromEntries(
    Object.entries(surface).map(([name, facts]) => [`surface/${name}.yaml`, formatFacts(facts)]),
  );
}
