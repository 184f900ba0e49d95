import type { Savings } from '@tidegate/client';
import { rangeParameters, type SavingsPlace } from '../address/route.ts';
import { freshForMs } from '../gateway/savings-cache.ts';
import type { System } from '../gateway/system.ts';
import { type Answer, useAnswer } from '../gateway/use-answer.ts';
import { lastingMs } from '../revision/use-past.ts';

export function useSavings(system: System, { namespace, name, range }: SavingsPlace): Answer<Savings> {
  const question = { namespace, name, ...rangeParameters(range) };
  return useAnswer(system, JSON.stringify(question), {
    ask: () => system.savings.get(question),
    lastsMs: (savings) => Math.max(freshForMs(savings), lastingMs(Date.parse(savings.until), system.clock.now())),
  });
}
