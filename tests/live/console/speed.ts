// Times the console on a large demo: scripts/playwright tests/live/console/speed.ts [HOSTS]

import {Page} from 'playwright-core';

import {newPage, startChromium, startDemo} from './demo';

const ROUNDS = 5;
const IDLE_MS = 30_000;

/** Each deed ends with a selector of what shows that it is done. */
function deeds(page: Page, address: string): Array<[string, () => Promise<unknown>, string]> {
  const press = (selector: string) => () =>
      page.evaluate(text => document.querySelector<HTMLElement>(text)?.click(), selector);
  const search = async(): Promise<void> => {
    await page.keyboard.press('/');
    await page.keyboard.insertText('12');
  };
  return [
    ['Load the overview', () => page.goto(address), 'main:has(.squares) .map'],
    ['Open a host', press('.host-head a'), 'aside .measures'],
    ['Turn a page of the map', press('.pager a:last-child'), '.host-head a[href*="page=2"]'],
    ['Show the table', press('.switcher a:last-child'), 'main table'],
    ['Sort it', press('main th:nth-child(6) a'), 'th[aria-sort="descending"]'],
    ['Search', search, '#match-0'],
  ];
}

/** Runs in the page. */
async function painted(selector: string): Promise<void> {
  while (!document.querySelector(selector)) await new Promise(resolve => setTimeout(resolve, 2));
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}

async function busySeconds(page: Page): Promise<() => Promise<number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', {timeDomain: 'threadTicks'});
  return async () => (await session.send('Performance.getMetrics'))
                         .metrics.find(({name}) => name === 'TaskDuration')
                         ?.value ??
      NaN;
}

async function main(hosts: string): Promise<void> {
  const demo = await startDemo('--hosts', hosts, '--speed', '1');
  const browser = await startChromium();
  try {
    const page = await newPage(browser);
    await page.goto(demo.address);
    await page.locator('main:has(.squares) .map').waitFor({timeout: 120_000});
    await page.evaluate(painted, '.map');
    const busy = await busySeconds(page);
    const before = await busy();
    await page.waitForTimeout(IDLE_MS);
    console.log(`Left open: ${(100_000 * (await busy() - before) / IDLE_MS).toFixed(1)}% of a core`);

    const times = new Map<string, number[]>();
    for (let round = 0; round < ROUNDS; ++round) {
      await page.goto('about:blank');
      for (const [name, begin, proof] of deeds(page, demo.address)) {
        const start = performance.now();
        await begin();
        await page.evaluate(painted, proof);
        times.set(name, [...times.get(name) ?? [], performance.now() - start]);
      }
    }
    for (const [name, all] of times)
      console.log(`${name}: ${all.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]?.toFixed(0)} ms`);
  } finally {
    await browser.close();
    await demo.stop();
  }
}

void main(process.argv[2] ?? '5000');
