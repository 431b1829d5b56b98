// Makes the README's picture: scripts/playwright tests/live/console/screenshot.ts docs/console.png

import {newPage, settled, startChromium, startDemo} from './demo';

async function main(path: string|undefined): Promise<void> {
  if (path === undefined) throw new Error('Name the PNG file to write.');
  const demo = await startDemo();
  const browser = await startChromium();
  try {
    const page = await newPage(browser);
    await page.setViewportSize({width: 1440, height: 1040});
    await page.goto(demo.address);
    await page.getByRole('region', {name: 'Open plans'}).getByRole('listitem').first().waitFor();
    await settled(page);
    await page.screenshot({path});
  } finally {
    await browser.close();
    await demo.stop();
  }
}

void main(process.argv[2]);
