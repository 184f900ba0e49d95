import { type Bus, connectBus, type NatsSettings } from '@tidegate/bus';
import type { Log } from '@tidegate/runtime';
import { quietly } from '../local/quiet-log.ts';

/** Connects, or fails with the cause, for the length of one piece of work. */
export async function withBus(settings: NatsSettings, log: Log, work: (bus: Bus) => Promise<void>): Promise<void> {
  const bus = connectBus(settings, { name: 'tidegate-cli', log: quietly(log) });
  try {
    await bus.whenConnected();
    await work(bus);
  } finally {
    await bus.close();
  }
}
