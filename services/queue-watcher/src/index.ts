export { allowedServer, serverOf } from './allowed-servers.ts';
export { queueWatcherCommand as command } from './command.ts';
export { startQueueWatcher } from './watcher.ts';
