export * from './child.ts';
export * from './executable.ts';
export * from './ports.ts';
export * from './usage.ts';
export { removeAtExit } from './watchdog.ts';
