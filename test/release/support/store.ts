// Every stream of a NATS server, as JSON. The server's own files would not do: it drops decisions that are a day old.
import { headers as createHeaders, type NatsConnection, type StreamConfig } from 'nats';

export interface StreamDump {
  config: StreamConfig;
  messages: { subject: string; headers: Record<string, string>; base64: string }[];
}

const NO_MESSAGE_FOUND = 10037;

export async function dumpStore(nats: NatsConnection): Promise<StreamDump[]> {
  const { streams } = await nats.jetstreamManager();
  const dumps: StreamDump[] = [];
  for await (const { config, state } of streams.list()) {
    const messages: StreamDump['messages'] = [];
    for (let seq = state.first_seq; seq <= state.last_seq; seq++) {
      const stored = await streams.getMessage(config.name, { seq }).catch((error) => {
        // A bucket has a gap wherever a value was replaced.
        if (error.api_error?.err_code !== NO_MESSAGE_FOUND) throw error;
      });
      if (!stored) continue;
      // These were conditions on the first write, and would refuse the second.
      const names = stored.header.keys().filter((name) => !name.startsWith('Nats-Expected-'));
      const headers = Object.fromEntries(names.map((name) => [name, stored.header.get(name)]));
      messages.push({ subject: stored.subject, headers, base64: Buffer.from(stored.data).toString('base64') });
    }
    dumps.push({ config, messages });
  }
  return dumps;
}

/** Decisions keep the sequences by which checkpoints refer to them, since their stream has no gaps. */
export async function restoreStore(nats: NatsConnection, dumps: StreamDump[]): Promise<void> {
  const { streams } = await nats.jetstreamManager();
  for (const { config, messages } of dumps) {
    await streams.add(config);
    for (const message of messages) {
      const headers = createHeaders();
      for (const [name, value] of Object.entries(message.headers)) headers.set(name, value);
      await nats.jetstream().publish(message.subject, Buffer.from(message.base64, 'base64'), { headers });
    }
  }
}
