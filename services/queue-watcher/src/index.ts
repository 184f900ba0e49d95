export { allowingServersOf, serverOf } from './allowed-servers.ts';
export { queueWatcherCommand as command } from './command.ts';
export { allowedServer } from './read-entry.ts';
export { startQueueWatcher } from './watcher.ts';
