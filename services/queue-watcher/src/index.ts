export { allowingServersOf } from './allowed-servers.ts';
export { queueWatcherCommand as command } from './command.ts';
export { allowedServer } from './read-entry.ts';
export * from './reading-flags.ts';
export { startQueueWatcher } from './watcher.ts';
