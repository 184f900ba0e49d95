// Saved state is named at every level, so a field can be added, dropped or moved. To rename one needs a migration.
type Value = number | string | boolean;

/** The fields of one estimator or rule. */
export type Part = Readonly<Record<string, Value | readonly Value[]>>;

/** The parts of one algorithm, ledger or guard. */
export type SavedState = Readonly<Record<string, Part | undefined>>;

export type Sections = Readonly<Record<string, SavedState | undefined>>;

/**
 * Gives `defaults`, with each field that was saved as a value of the same kind in place of its default.
 * Write `defaults` as a plain literal: in an object made by spreading, V8 allocates for each fraction that is stored.
 */
export function restore<State extends object>(defaults: State, saved: Part = {}): State {
  const state = defaults as Record<string, unknown>;
  for (const name of Object.keys(state)) {
    const value = saved[name];
    if (typeof value === typeof state[name]) state[name] = Array.isArray(value) ? [...value] : value;
    else if (typeof state[name] === 'boolean' && value !== undefined) state[name] = Boolean(value);
  }
  return defaults;
}

/** Saves rows as a list for each field of `shape`, so that a name is stored once however many rows there are. */
export function saveRows<Row extends object>(rows: readonly Row[], shape: Partial<Row>): Part {
  const names = Object.keys(shape) as (keyof Row)[];
  return Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name] as Value)]));
}

/** @param create Makes a row with its defaults. */
export function restoreRows<Row extends object>(create: () => Row, saved: Part = {}): Row[] {
  const rows: Record<string, Value>[] = [];
  for (const [name, column] of Object.entries(saved)) {
    for (const [index, value] of (column as Value[]).entries())
      rows[index] = Object.assign(rows[index] ?? {}, { [name]: value });
  }
  return rows.map((row) => restore(create(), row));
}
