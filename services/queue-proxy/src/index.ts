export { queueProxyCommand as command } from './command.ts';
export * from './queue-proxy.ts';
