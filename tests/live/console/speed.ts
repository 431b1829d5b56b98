// Times the console on a large demo: scripts/playwright tests/live/console/speed.ts [HOSTS]

import {Page} from 'playwright-core';

import {newPage, startChromium, startDemo} from './demo';

const ROUNDS = 5;
const IDLE_MS = 30_000;

/** Each deed ends with the element that shows that it is done. */
function deeds(page: Page, address: string): Array<[string, () => Promise<unknown>, string]> {
  const press = (selector: string) => () => page.locator(selector).first().dispatchEvent('click');
  return [
    ['Load the overview', () => page.goto(address), 'main:has(.squares) .map'],
    ['Open a host', press('.host-head a'), 'aside .measures'],
    [
      'Next page of the map', press('.pager a:last-child'),
      '.pager:has-text("49–") >> xpath=ancestor::section >> .map'
    ],
    ['Show the table', press('.switcher a:last-child'), 'main table'],
    ['Sort it', press('main th:nth-child(6) a'), 'th[aria-sort="descending"]'],
    ['Search', () => page.locator('#search').fill('12'), '#match-0'],
  ];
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
    await page.locator('.squares').waitFor({timeout: 120_000});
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
        while (await page.locator(proof).count() === 0) await page.waitForTimeout(5);
        await page.evaluate(() => new Promise(painted => requestAnimationFrame(() => setTimeout(painted))));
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
