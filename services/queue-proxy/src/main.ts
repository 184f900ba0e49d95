// The entry of the sidecar's own bundle, which launch.js calls.
import { setFlagsFromString } from 'node:v8';
import { runCommand } from '@tidegate/runtime';
import { queueProxyCommand } from './command.ts';

export function main(): void {
  // Where it was not launched with a small young generation, the next best thing is to keep that from growing.
  if (!process.execArgv.some((option) => option.startsWith('--max-semi-space-size'))) {
    setFlagsFromString('--semi-space-growth-factor=1');
  }
  // The young generation is small enough that waking helper threads costs more than collecting it.
  setFlagsFromString('--no-parallel-scavenge');
  // Left alone, V8 lets garbage reach three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Optimising undici's parser, which is WebAssembly, would briefly double the memory, and gains little.
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');

  void runCommand(queueProxyCommand, process.argv.slice(2));
}
