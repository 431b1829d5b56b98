// Starts `berth serve --demo` and a Chromium that shows its console.

import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {createInterface} from 'node:readline';
import {Browser, chromium, Page} from 'playwright-core';

const PATIENCE_MS = 20_000;
const START_PATIENCE_MS = 180_000;

export interface Demo {
  /** As printed, with an operator's token. */
  address: string;
  origin: string;
  secret: string;
  /** Asks the API, as the operator. `target` is below /v1/. */
  get<Reply>(target: string): Promise<Reply>;
  post<Reply>(target: string): Promise<Reply>;
  log(): string;
  stop(): Promise<void>;
}

export async function startDemo(...flags: string[]): Promise<Demo> {
  const program = `${process.env['BERTH_BUILD']}/berth`;
  const server = spawn(
      program, ['serve', '--demo', '--listen', '127.0.0.1:0', ...flags], {stdio: ['ignore', 'pipe', 'pipe']});
  let log = '';
  server.stderr.on('data', text => log += text);
  const ended = once(server, 'exit');
  process.on('exit', () => server.kill());
  const timer = setTimeout(() => server.kill(), START_PATIENCE_MS);
  for await (const line of createInterface(server.stdout)) {
    const [address, secret] = /http:\/\/\S+#token=(\S+)/.exec(line) ?? [];
    if (address === undefined || secret === undefined) continue;
    clearTimeout(timer);
    server.stdout.resume();
    const {origin} = new URL(address);
    const headers = {'Authorization': `Bearer ${secret}`, 'Content-Type': 'application/json'};
    const call = async<Reply>(method: string, target: string): Promise<Reply> => {
      const response = await fetch(`${origin}/v1/${target}`, {method, headers});
      if (!response.ok) throw new Error(`${method} ${target}: ${await response.text()}`);
      return response.json();
    };
    return {
      address,
      origin,
      secret,
      get: target => call('GET', target),
      post: target => call('POST', target),
      log: () => log,
      stop: async () => {
        server.kill();
        await ended;
      },
    };
  }
  clearTimeout(timer);
  throw new Error(`${program} ended without printing the console's address:\n${log}`);
}

/** CHROMIUM names one that is not on the PATH. */
export function startChromium(): Promise<Browser> {
  const executablePath =
      process.env['CHROMIUM'] ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({executablePath, args: ['--disable-gpu']});
}

export async function newPage(browser: Browser): Promise<Page> {
  const page = await browser.newPage({viewport: {width: 1440, height: 900}});
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Until the page has all that it asked for. */
export async function settled(page: Page): Promise<void> {
  await page.locator('main h1').waitFor();
  await page.locator('.loading').first().waitFor({state: 'detached'});
}
