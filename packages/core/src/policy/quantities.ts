import type { ValueType } from '@tidegate/base/values';

export interface Quantity {
  /** As Kubernetes is given it; `undefined` for `none`. */
  text?: string;
  /** In cores or bytes. */
  amount: number;
}

function quantity(examples: string, units: Record<string, number>, least: number): ValueType<Quantity> {
  const factors = new Map(Object.entries(units));
  return {
    placeholder: 'QUANTITY|none',
    expected: `a quantity such as ${examples}, or none`,
    read(text) {
      if (text === 'none') return { amount: 0 };
      const [, digits, unit = ''] = /^(\d{1,12}(?:\.\d{1,3})?)([A-Za-z]*)$/.exec(text) ?? [];
      const amount = Number(digits) * (factors.get(unit) ?? Number.NaN);
      return amount >= least ? { text, amount } : undefined;
    },
  };
}

export const cpu = quantity('100m or 0.5', { '': 1, m: 1e-3 }, 1e-3);
// The floor catches a forgotten unit: Kubernetes would take 128 as bytes.
export const memory = quantity(
  '128Mi or 1Gi',
  { '': 1, k: 1e3, M: 1e6, G: 1e9, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30 },
  1e6,
);

/** In bytes. */
export const memoryAmount: ValueType<number> = {
  placeholder: 'QUANTITY',
  expected: 'a quantity such as 128Mi or 1Gi',
  read: (text) => memory.read(text)?.amount || undefined,
};
