export { findManaged } from './managed.ts';
export { type Outcome, release } from './release.ts';
