export * from './duration.ts';
export * from './errors.ts';
export * as values from './values.ts';
export { readValue, type ValueType } from './values.ts';
export * from './words.ts';
