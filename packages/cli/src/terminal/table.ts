import { printable } from '@tidegate/runtime';

/** Lines with their columns aligned. Control characters in a cell are shown, not obeyed. */
export function formatTable(rows: (string | number)[][], indent = ''): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return cells.map((row) =>
    (indent + row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).trimEnd(),
  );
}
