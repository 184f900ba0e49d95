import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listen } from '@tidegate/runtime';
import { eventually, freePort, startProcess } from '@tidegate/testing';

/**
 * A real Prometheus that scrapes one page, whose text is given to `expose`. It takes about 5 s to make its first scrape.
 * A query of constants, such as `vector(3)`, works at once.
 *
 * @param web Its `--web.config.file`, for TLS and basic auth.
 */
export async function startPrometheus({ basePath = '', web = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tidegate-prometheus-'));
  let page = '';
  const exporter = createServer((_, response) =>
    response.setHeader('content-type', 'text/plain; version=0.0.4').end(page),
  );
  const target = await listen(exporter, { host: '127.0.0.1', port: 0 }, 'an exporter');
  const scrape = {
    job_name: 'test',
    scrape_interval: '500ms',
    static_configs: [{ targets: [`127.0.0.1:${target.port}`] }],
  };
  writeFileSync(join(folder, 'prometheus.yml'), JSON.stringify({ scrape_configs: [scrape] }));
  writeFileSync(join(folder, 'web.yml'), JSON.stringify(web));
  const address = `127.0.0.1:${await freePort()}`;
  let server;

  /** Also starts it again after `stop`, with its data and on its port. */
  async function start() {
    server = startProcess('prometheus', [
      `--config.file=${folder}/prometheus.yml`,
      `--web.config.file=${folder}/web.yml`,
      `--storage.tsdb.path=${folder}/data`,
      `--web.listen-address=${address}`,
      `--web.route-prefix=${basePath || '/'}`,
    ]);
    await server.waitFor(/Server is ready to receive web requests/, 90_000);
  }
  const stop = () => server.stop('SIGKILL');
  const url = `${'tls_server_config' in web ? 'https' : 'http'}://${address}${basePath}`;

  await start();
  return {
    url,
    start,
    stop,
    /** Takes lines such as `jobs_waiting 40`. */
    expose(text) {
      page = `${text.trim()}\n`;
    },
    /** Waits until a query gives a series. It sends no credentials. */
    has: (query) =>
      eventually(`Prometheus has ${query}`, async () => {
        const response = await fetch(`${url}/api/v1/query?${new URLSearchParams({ query })}`);
        return (await response.json()).data.result.length > 0;
      }),
    async close() {
      await stop();
      exporter.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
