export { actuatorCommand as command } from './kubernetes/command.ts';
