export { actuatorCommand as command } from './kubernetes/actuator-command.ts';
