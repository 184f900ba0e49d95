import { Document, isSeq, visit } from 'yaml';

/** For each thing that users can name, what is true of it. Facts are small, so that one can be added to the rest. */
export type Facts = Record<string, string[]>;

/** What was released and is now gone. Additions do not count. */
export function missingFrom(current: Facts, released: Facts): string[] {
  return Object.entries(released).flatMap(([name, facts]) => {
    if (!Object.hasOwn(current, name)) return [name];
    return facts.filter((fact) => !current[name].includes(fact)).map((fact) => `${name}: ${fact}`);
  });
}

export function addFacts(facts: Facts, name: string, ...more: string[]): void {
  facts[name] = [...new Set([...(facts[name] ?? []), ...more])];
}

/** YAML with one thing on each line. */
export function formatFacts(facts: Facts): string {
  const document = new Document(facts, { sortMapEntries: true, aliasDuplicateObjects: false });
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = true;
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
