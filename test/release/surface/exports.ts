import { join } from 'node:path';
import { API, type Checker, SymbolFlags, type Type, type Symbol as TypeSymbol } from 'typescript/sync';
import type { Checkout } from '../support/checkout.ts';
import { addFacts, type Facts } from './surface.ts';

const ENTRIES = ['core', 'client'] as const;

const isBuiltIn = (symbol: TypeSymbol | undefined) =>
  symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path)) ?? false;

/** A type that is not exported is spelled out by its members, since its name is free to change. */
function addTypes(facts: Facts, entry: string, checker: Checker, module: TypeSymbol): void {
  const exported = checker.getExportsOfModule(module).map((symbol) => ({
    name: symbol.name,
    symbol: symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  }));
  const types = exported.filter(({ symbol }) => symbol.flags & SymbolFlags.Type);
  const names = new Map(types.map(({ name, symbol }) => [checker.getDeclaredTypeOfSymbol(symbol).id, name]));

  function addUse(path: string, type: Type): void {
    if (names.has(type.id)) addFacts(facts, path, names.get(type.id));
    else addShape(path, type);
    // What is `A & B` is still an `A`.
    if (type.isIntersectionType()) addFacts(facts, path, ...type.getTypes().flatMap(({ id }) => names.get(id) ?? []));
  }

  function addShape(path: string, type: Type): void {
    addFacts(facts, path);
    if (type.isUnionType()) {
      for (const member of type.getTypes()) addUse(path, member);
    } else if (type.isTypeReference() && (checker.isArrayType(type) || type.getSymbol()?.name === 'AsyncIterable')) {
      addUse(`${path}[]`, checker.getTypeArguments(type)[0]);
    } else if (
      type.isIntersectionType() ||
      type.isMappedType() ||
      (type.isObjectType() && !isBuiltIn(type.getSymbol()))
    ) {
      addMembers(path, type);
    } else {
      addFacts(facts, path, checker.typeToString(type).replaceAll('"', "'"));
    }
  }

  function addMembers(path: string, type: Type): void {
    for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
      for (const [index, parameter] of signature.getParameters().entries()) {
        addUse(`${path}(argument ${index + 1})`, checker.getTypeOfSymbol(parameter));
      }
      addUse(`${path}()`, checker.getReturnTypeOfSignature(signature));
    }
    const indexed = type.getStringIndexType();
    if (indexed) addUse(`${path}[string]`, indexed);
    for (const member of type.getProperties()) {
      if (member.name === 'prototype' || isBuiltIn(member)) continue;
      addFacts(facts, `${path}.${member.name}`, member.flags & SymbolFlags.Optional ? 'optional' : 'always there');
      addUse(`${path}.${member.name}`, checker.getTypeOfSymbol(member));
    }
  }

  for (const { name, symbol } of exported) {
    if (symbol.flags & SymbolFlags.Type) addShape(`${entry} type ${name}`, checker.getDeclaredTypeOfSymbol(symbol));
    if (symbol.flags & SymbolFlags.Value) addShape(`${entry} ${name}`, checker.getTypeOfSymbol(symbol));
  }
}

/** What each entry exports at run time, and what the compiler reads in the declarations that package.json names. */
export async function exportsOf(checkout: Checkout): Promise<Facts> {
  const facts: Facts = {};
  const compiler = new API({ cwd: checkout.root });
  try {
    for (const entry of ENTRIES) {
      for (const [name, value] of Object.entries(await checkout.import(entry))) {
        addFacts(facts, `${entry} ${name}`, `${typeof value} at run time`);
      }
      const file = join(checkout.root, checkout.manifest.exports[`./${entry}`].types);
      const program = compiler.createProgram([file], { strict: true, types: [] });
      const { checker } = program.getProject();
      addTypes(facts, entry, checker, checker.getSymbolAtLocation(program.getSourceFile(file)));
    }
  } finally {
    compiler.close();
  }
  return facts;
}
