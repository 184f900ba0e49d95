import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const { CHROMIUM, SCREENSHOTS } = process.env;

export const PHONE = { width: 390, height: 800 };

interface OpenOptions extends BrowserContextOptions {
  /** Is given the page before it loads. */
  before?(page: Page): unknown;
}

/** Starts the Chromium on PATH, or the one that CHROMIUM names, for the tests of one file. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    const executablePath = CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  /** The test fails if the page throws, breaks its content policy, or asks anything of another host. */
  return async function open(url: string, { before, ...options }: OpenOptions = {}): Promise<Page> {
    const usual = { viewport: { width: 1280, height: 900 }, timezoneId: 'UTC' };
    const context = await browser.newContext({ ...usual, ...options });
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(45_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await before?.(page);
    await page.goto(url);
    return page;
  };
}

/** Saves the page for a person to look at, if SCREENSHOTS names a folder. */
export async function screenshot(page: Page, name: string): Promise<void> {
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
}
