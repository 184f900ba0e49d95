// Kubernetes compares quantities in thousandths, which keeps sums of them exact.

const PREFIXES = new Map([
  ...['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].map((prefix, index) => [prefix, 1000 ** (index - 2)] as const),
  ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].map((prefix, index) => [prefix, 1000 * 1024 ** (index + 1)] as const),
]);

/** In thousandths: of a core, or of a byte. */
export const CORE = 1000;
export const MEBIBYTE = 1000 * 2 ** 20;

/** In thousandths. `undefined` if it is no quantity. YAML gives a plain one as a number. */
export function readQuantity(quantity: string | number): number | undefined {
  const [, digits, prefix = ''] =
    /^\+?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([A-Za-z]*)$/.exec(`${quantity}`.trim()) ?? [];
  const amount = Number(digits) * (PREFIXES.get(prefix) ?? Number.NaN);
  // Kubernetes rounds up, but 1.1 × 1000 must not become 1101.
  return Number.isFinite(amount) ? Math.ceil(Number(amount.toPrecision(15))) : undefined;
}

export function formatQuantity(amount: number): string {
  const prefix = ['Gi', 'Mi', 'Ki', ''].find((each) => amount > 0 && amount % (PREFIXES.get(each) ?? 1) === 0) ?? 'm';
  return `${amount / (PREFIXES.get(prefix) ?? 1)}${prefix}`;
}

/** In thousandths, by the name of the resource. */
export type Amounts = Partial<Record<string, number>>;

export const amountsOf = (quantities?: Record<string, string>): Amounts =>
  Object.fromEntries(
    Object.entries(quantities ?? {}).flatMap(([name, quantity]) => {
      const amount = readQuantity(quantity);
      return amount === undefined ? [] : [[name, amount]];
    }),
  );

export const quantitiesOf = (amounts: Amounts): Record<string, string> =>
  Object.fromEntries(Object.entries(amounts).map(([name, amount = 0]) => [name, formatQuantity(amount)]));
