import { type ValueType, values } from '@tidegate/base';
import { type FlagValues, flag } from '@tidegate/runtime';

export const natsUrls: ValueType<string[]> = {
  placeholder: 'URL',
  expected: 'nats://HOST:PORT or tls://HOST:PORT, or several with commas between',
  secret: true,
  read(text) {
    const urls = text.split(',').map((url) => (url.includes('://') ? url.trim() : `nats://${url.trim()}`));
    return urls.every((url) => /^(nats|tls):\/\/[^/]/.test(url) && URL.canParse(url)) ? urls : undefined;
  },
};

const file = values.text('FILE');

export const natsSecurityFlags = {
  natsUser: flag.optional('nats-user', values.text('NAME'), 'The NATS user.'),
  natsPassword: flag.optional('nats-password', values.text('TEXT'), 'Its password. Prefer the environment variable.'),
  natsToken: flag.optional('nats-token', values.text('TEXT'), 'A NATS token. Prefer the environment variable.'),
  natsCreds: flag.optional('nats-creds', file, 'A NATS credentials file, with a JWT and its seed.'),
  natsCa: flag.optional('nats-ca', file, "Require TLS, and trust this authority for the server's certificate."),
  natsCert: flag.optional('nats-cert', file, 'A client certificate for TLS.'),
  natsKey: flag.optional('nats-key', file, 'Its private key.'),
};

/** How to reach NATS. */
export const natsFlags = {
  nats: flag.required('nats', natsUrls, 'The NATS server, or several of one cluster with commas between.'),
  ...natsSecurityFlags,
};

export interface NatsSettings extends Partial<FlagValues<typeof natsSecurityFlags>> {
  nats: string[];
  natsReplicas?: number;
  /** Limits to give the history's streams. Where one is not set, they keep what they have. */
  historyRetentionMs?: number;
  historyBytes?: number;
  /** Signs reports for any namespace. */
  reportSecret?: string;
  /** Signs reports for one. */
  reportKey?: string;
}
