import { readFileSync } from 'node:fs';
import { PROJECT_ROOT } from '@tidegate/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWithCertificate } from './support/certificate.ts';
import { startPrometheus } from './support/prometheus.ts';
import { allowing } from './support/readers.ts';

/** Of the password p@ss, by bcrypt. */
const HASH = '$2b$04$HyL6vae5FbvQExC2cZELwOzdobwi2Yk6q1LVSLIUEOswypoOgQ2/O';

let prometheus;

beforeAll(async () => {
  prometheus = await startPrometheus({ basePath: '/prometheus' });
  const samples = `
kafka_consumergroup_lag{consumergroup="billing",topic="orders",partition="0"} 700
kafka_consumergroup_lag{consumergroup="billing",topic="orders",partition="1"} 500
kafka_consumergroup_lag{consumergroup="billing",topic="orders",partition="2"} -1
kafka_consumergroup_lag{consumergroup="billing",topic="refunds",partition="0"} 9000
kafka_consumergroup_lag{consumergroup="billing",topic="refunds",partition="1"} 9000
kafka_topic_partitions{topic="orders"} 3
kafka_topic_partitions{topic="refunds"} 2
DCGM_FI_DEV_GPU_UTIL{gpu="0",namespace="ml",pod="embedder-a"} 90
DCGM_FI_DEV_GPU_UTIL{gpu="1",namespace="ml",pod="embedder-a"} 70
DCGM_FI_DEV_GPU_UTIL{gpu="2",namespace="ml",pod="embedder-b"} 60
DCGM_FI_DEV_GPU_UTIL{gpu="3",namespace="ml",pod="trainer-a"} 100`;
  // A scrape that times out ends every series that has no time of its own.
  prometheus.expose(samples.replace(/\d$/gm, `$& ${Date.now()}`));
});

afterAll(() => prometheus.close());

test.for([
  ['vector(3.5)', 3.5],
  ['1 + 1', 2],
  ['sum(no_such_metric{text="a&b=c+d"}) or vector(0)', 0],
])('%s gives %d', async ([query, value], context) => {
  expect(await allowing(context, prometheus.url).query(`${prometheus.url}/`, query)).toBe(value);
});

test.for([
  ['no_such_metric', 'the result is empty; check the names, or add "or vector(0)"'],
  ['vector(0) / 0', 'the result is NaN; if the query divides'],
  ['1 / 0', 'the result is infinite'],
  ['-1 / 0', 'the result is infinite'],
  ['vector(1) or label_replace(vector(2), "a", "b", "", "")', 'the result has 2 series; put sum() or max() around it'],
  ['vector(1)[1m:10s]', 'the result is a range or a string'],
  ['"3"', 'the result is a range or a string'],
  ['vector(1)[3h:1s]', 'the answer is over 64 KiB; the query must give one series'],
  ['sum(', 'parse error'],
])('%s is unknown: %s', async ([query, cause], context) => {
  await expect(allowing(context, prometheus.url).query(prometheus.url, query)).rejects.toThrow(cause);
});

test('a wrong base path is named', async (context) => {
  const server = `${prometheus.url}/api`;
  await expect(allowing(context, server).query(server, '1')).rejects.toThrow('the URL that comes before /api/v1/query');
});

test('TLS with a private authority and basic auth work, and the lack of either is named', async (context) => {
  const { certFile, keyFile, remove } = await folderWithCertificate();
  const web = { tls_server_config: { cert_file: certFile, key_file: keyFile }, basic_auth_users: { me: HASH } };
  const { url, close } = await startPrometheus({ web });
  context.onTestFinished(() => close().then(remove));
  const queryWith = (entry) => allowing(context, entry).query(url, '4');
  expect(await queryWith(`${url.replace('//', '//me:p%40ss@')}?ca-file=${certFile}`)).toBe(4);
  await expect(queryWith(`${url}?ca-file=${certFile}`)).rejects.toThrow('HTTP 401; check the credentials');
  await expect(queryWith(url)).rejects.toThrow('its certificate is not trusted');
});

test('the recipes in the docs give what the docs say', async (context) => {
  const blocks = readFileSync(`${PROJECT_ROOT}docs/queries.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs);
  const queries = [...blocks].flatMap(([, block]) => parse(block)['tidegate.dev/query'] ?? []);
  const [kafka, gpu] = ['kafka_', 'DCGM_'].map((prefix) => queries.find((query) => query.includes(prefix)));
  await prometheus.has('DCGM_FI_DEV_GPU_UTIL');
  const run = (query) => allowing(context, prometheus.url).query(prometheus.url, query);
  expect(await run(kafka)).toBe(1200);
  expect(await run(kafka.replaceAll('orders', 'refunds'))).toBe(2000);
  await expect(run(kafka.replace('billing', 'absent'))).rejects.toThrow('the result is empty');
  expect(await run(gpu)).toBe(140);
});
