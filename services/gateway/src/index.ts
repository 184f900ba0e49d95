export { gatewayCommand as command } from './command.ts';
export { gatewayAccessFlags } from './credentials.ts';
export { type Gateway, type GatewayOptions, startGateway } from './gateway.ts';
