// Goes through the demo's console in Chromium, as an operator would. The tests share one page, in order.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {Locator, Page} from 'playwright-core';

import {Fleet, Host} from '../../../web/console/api/fleet';
import {Models} from '../../../web/console/api/learning';
import {Plan, WholePlan} from '../../../web/console/api/plans';
import {Status} from '../../../web/console/api/status';

import {Demo, newPage, settled, startChromium, startDemo} from './demo';

const SCRIPT_NAME = '<script>alert(1)</script>';
const MOST_TRIES = 5;

interface Visit {
  demo: Demo;
  page: Page;
  /** The API's path of the cluster that the console opens with. */
  cluster: string;
  /** What the browser objected to, and any request to another origin. */
  faults: string[];
}

function button(within: Page|Locator, name: string): Locator {
  return within.getByRole('button', {name, exact: true});
}

async function turnTo(page: Page, name: string): Promise<void> {
  await page.getByRole('navigation').getByRole('link', {name}).click();
  await page.locator('nav [aria-current]', {hasText: name}).waitFor();
  await settled(page);
}

/** Takes the faults that a test caused on purpose off the list. */
function excuse(faults: string[], pattern: RegExp): void {
  faults.splice(0, Infinity, ...faults.filter(fault => !pattern.test(fault)));
}

function inAddress(page: Page, name: string): string|null {
  return new URLSearchParams(page.url().split('?')[1]).get(name);
}

/** The demo's VMs come and go, so a plan may go stale. Then the link to its successor is followed. */
async function approveAndSeeDone({demo, page}: Visit): Promise<WholePlan> {
  await page.getByRole('article').waitFor();
  for (let tries = 1;; ++tries) {
    const id = inAddress(page, 'plan');
    const article = page.getByRole('article', {name: `Plan ${id}`, exact: true});
    await article.getByRole('table', {name: 'Hosts before and after'}).waitFor();
    // In one step, as the button goes if the plan is replaced.
    await button(article, 'Approve').evaluateAll((found: HTMLElement[]) => found[0]?.click());
    await article.getByRole('status').getByText(/Done|Failed|Superseded/).waitFor();
    const plan = await demo.get<WholePlan>(`plans/${id}`);
    if (plan.state === 'superseded' && tries < MOST_TRIES) {
      await article.getByRole('link', {name: /which replaces it/}).click();
      continue;
    }
    assert.equal(plan.state, 'done', plan.outcome ?? '');
    assert.equal(plan.decided_by, (await demo.get<Status>('status')).caller.name);
    await article.getByText('Succeeded').first().waitFor();
    return plan;
  }
}

async function takesTheToken({demo, page}: Visit): Promise<void> {
  await page.goto(demo.address);
  await settled(page);
  assert.doesNotMatch(page.url(), /token/);
  await page.reload();
  await button(page, 'Sign out').waitFor();
  await page.getByRole('banner').getByText('Simulated').waitFor();
}

async function approves(visit: Visit): Promise<void> {
  const plans = visit.page.getByRole('region', {name: 'Open plans'});
  await plans.getByRole('link', {name: /Move VMs/}).click();
  const plan = await approveAndSeeDone(visit);
  const number = `number ${plan.history_number} in berth history`;
  await visit.page.getByRole('article').getByText(number).waitFor();
  await turnTo(visit.page, 'History');
  await visit.page.locator('.entry', {hasText: number}).getByRole('link', {name: `Plan ${plan.id}`}).click();
  await visit.page.getByRole('article', {name: `Plan ${plan.id}`, exact: true}).waitFor();
}

async function marksWhatWasLeftOut({demo, page}: Visit): Promise<void> {
  const {plans} = await demo.get<{plans: Plan[]}>('plans');
  const id = plans.find(({kind, state}) => kind === 'power' && state === 'done')?.id;
  const plan = await demo.get<WholePlan>(`plans/${id}`);
  plan.progress?.actions.shift();
  await page.route(`**/plans/${id}`, route => route.fulfill({json: plan}));
  await page.goto(`${demo.origin}/#/plans?cluster=${plan.cluster}&plan=${id}`);
  const steps = page.getByRole('article', {name: `Plan ${id}`, exact: true}).locator('.steps li');
  await steps.first().getByText('Left out').waitFor();
  await steps.getByText('Succeeded').first().waitFor();
  await page.unrouteAll();
}

async function drains(visit: Visit): Promise<void> {
  const {demo, page, cluster} = visit;
  const {hosts} = await demo.get<Fleet>(`${cluster}/fleet`);
  const [host] = hosts
                     .filter(
                         each => each.state === 'on' && each.vms > 0 &&
                             each.guests?.every(guest => guest.movable && guest.state === 'running'))
                     .sort((a, b) => a.vms - b.vms);
  assert.ok(host);
  const now = (): Promise<Host> => demo.get(`${cluster}/hosts/${host.id}`);
  await turnTo(page, 'Overview');
  await page.getByRole('region', {name: 'Hosts'}).getByRole('link', {name: host.id, exact: true}).click();
  const panel = page.getByRole('complementary');
  await panel.getByRole('link', {name: 'What if I drain this host?'}).click();
  await panel.getByRole('table', {name: 'Hosts before and after'}).waitFor();
  assert.equal((await now()).state, 'on');
  await button(panel, 'Propose this drain').click();
  assert.equal((await approveAndSeeDone(visit)).subject, host.id);

  await page.getByRole('article').getByRole('link', {name: host.id, exact: true}).first().click();
  await panel.getByText('No VM is on this host').waitFor();
  await button(panel, 'Open this host').click();
  await button(page.getByRole('dialog'), 'Open the host').click();
  await panel.getByRole('link', {name: 'What if I drain this host?'}).waitFor();
  assert.equal((await now()).state, 'on');
}

async function pauses({demo, page}: Visit): Promise<void> {
  await button(page, 'Pause').click();
  await page.getByLabel('Reason').fill('<b>a new switch</b>');
  await page.keyboard.press('Enter');
  const banner = page.getByText(/Paused by .*<b>a new switch<\/b>/);
  await banner.waitFor();
  assert.equal((await demo.get<Status>('status')).paused?.reason, '<b>a new switch</b>');
  await button(page, 'Resume').click();
  await banner.waitFor({state: 'detached'});
  assert.equal((await demo.get<Status>('status')).paused, null);

  await turnTo(page, 'History');
  await page.getByRole('link', {name: 'Audit trail'}).click();
  await page.getByRole('cell', {name: 'a new switch'}).waitFor();
}

async function searches({page}: Visit): Promise<void> {
  await turnTo(page, 'Overview');
  await page.keyboard.press('/');
  await page.keyboard.type('<script');
  await page.getByRole('option', {name: SCRIPT_NAME}).waitFor();
  // Two answers, so that the page has been drawn again in between.
  for (const _ of [1, 2]) await page.waitForResponse(/v1\/status/);
  assert.equal(await page.locator(':focus').inputValue(), '<script');
  await page.keyboard.press('Enter');
  await page.locator('aside:focus').getByRole('heading', {name: SCRIPT_NAME}).waitFor();
  await settled(page);
  assert.equal(await page.locator('body script').count(), 0);
  await page.keyboard.press('Escape');
  await page.getByRole('complementary').waitFor({state: 'detached'});
  assert.equal(await page.locator(':focus').getAttribute('id'), 'search');
}

async function showsEveryPage({page}: Visit): Promise<void> {
  const proofs = {
    Plans: '.rows',
    Forecast: 'canvas',
    Upgrades: '.calendar',
    Services: 'canvas',
    Savings: 'canvas',
    Models: '.facts',
    History: '.entry',
    Overview: '.tiles a'
  };
  assert.equal(await page.getByRole('navigation').getByRole('link').count(), Object.keys(proofs).length);
  await page.setViewportSize({width: 400, height: 800});
  for (const [name, proof] of Object.entries(proofs)) {
    await turnTo(page, name);
    await page.locator(`main ${proof}`).first().waitFor();
    assert.doesNotMatch(await page.locator('main').innerText(), /undefined|NaN|\bnull\b|\[object/, name);
    assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is too wide`);
  }
  await page.setViewportSize({width: 1440, height: 900});
}

async function switchesTheme({page}: Visit): Promise<void> {
  const background = (): Promise<string> =>
      page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({colorScheme: 'dark'});
  const dark = await background();
  assert.notEqual(dark, light);
  await page.getByLabel('Theme').selectOption('light');
  assert.equal(await background(), light);
  await page.emulateMedia({colorScheme: 'light'});
  await page.getByLabel('Theme').selectOption('dark');
  await page.reload();
  await settled(page);
  assert.equal(await background(), dark);
}

async function keepsTheShownPlan({demo, page, cluster}: Visit): Promise<void> {
  const {hosts} = await demo.get<Fleet>(`${cluster}/fleet`);
  const host = hosts.find(each => each.state === 'on');
  const {id} = await demo.post<WholePlan>(`${cluster}/hosts/${host?.id}/drain`);
  await turnTo(page, 'Plans');
  await page.locator(`.choices a[href$="plan=${id}"]`).click();
  const article = page.getByRole('article', {name: `Plan ${id}`, exact: true});
  await button(article, 'Approve').waitFor();
  await demo.post(`plans/${id}/dismiss`);
  await demo.post(`${cluster}/hosts/${host?.id}/drain`);
  await article.getByRole('status').getByText('Dismissed').waitFor();
  assert.equal(await button(page, 'Approve').count(), 0);
}

async function rollsBackAndAdopts({demo, page, cluster}: Visit): Promise<void> {
  const inUse = async(): Promise<number|null|undefined> =>
      (await demo.get<Models>(`${cluster}/models`)).kinds.find(({kind}) => kind === 'lifetime')?.in_use;
  const before = await inUse();
  await turnTo(page, 'Models');
  const card = page.getByRole('region', {name: 'VM lifetimes'});
  await button(card, 'Roll back').click();
  await button(page.getByRole('dialog'), 'Roll back').click();
  const row = card.getByRole('row', {name: 'Rolled back'});
  await row.waitFor();
  assert.notEqual(await inUse(), before);
  await button(row, 'Adopt').click();
  await button(page.getByRole('dialog'), 'Adopt').click();
  await row.waitFor({state: 'detached'});
  assert.equal(await inUse(), before);
}

async function recovers({page, faults}: Visit): Promise<void> {
  await page.route('**/savings', route => route.fulfill({status: 503, json: {error: 'the disk is full'}}));
  await turnTo(page, 'Savings');
  await page.getByText('The disk is full.').waitFor();
  await page.unrouteAll();
  await page.getByRole('region', {name: 'Method'}).waitFor();
  excuse(faults, /status of 503/);
}

async function restsWhileHidden({page}: Visit): Promise<void> {
  const hide = (value: boolean): Promise<void> => page.evaluate(
      hidden => void Object.defineProperty(document, 'hidden', {value: hidden, configurable: true}), value);
  await hide(true);
  await page.waitForTimeout(200);
  await assert.rejects(page.waitForRequest(/v1/, {timeout: 1500}));
  await Promise.all([page.waitForRequest(/v1\/status/), hide(false)]);
}

async function signsIn({demo, page, faults}: Visit): Promise<void> {
  await page.goto(`${demo.origin}/#token=revoked`);
  await page.getByText('Your token is not accepted').waitFor();
  await button(page, 'Go on without it').click();
  await page.locator('button[aria-disabled="true"]', {hasText: 'Pause'}).press('Enter');
  await page.locator('.toast').getByText('sign in with an operator’s token').waitFor();
  await button(page, 'Sign in').click();
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByText('Berth does not know this token.').waitFor();

  await page.getByLabel('Token').fill(demo.secret);
  await page.keyboard.press('Enter');
  await page.locator('button[aria-disabled="false"]', {hasText: 'Pause'}).waitFor();
  assert.equal(await page.locator('.toast').innerText(), '');
  excuse(faults, /status of 401/);
}

async function outlivesTheServer({demo, page, faults}: Visit): Promise<void> {
  await turnTo(page, 'Overview');
  await demo.stop();
  await page.getByText('Berth does not answer.').first().waitFor();
  assert.ok(await page.locator('.host').count() > 0);
  assert.equal(await button(page, 'Pause').getAttribute('aria-disabled'), 'true');
  await page.close();
  excuse(faults, /net::ERR_/);
}

const STEPS: Record<string, (visit: Visit) => Promise<void>> = {
  'the token is taken out of the address and kept': takesTheToken,
  'an approved plan is seen through, and found again from the history': approves,
  'an action that the journal lacks is shown as left out': marksWhatWasLeftOut,
  'a host is drained after a what-if, and opened again': drains,
  'a pause shows a banner and is audited': pauses,
  'the keyboard finds a VM whose name is a script, and it stays text': searches,
  'every page is drawn, and fits a narrow window': showsEveryPage,
  'the theme follows the system until one is chosen': switchesTheme,
  'a newer plan does not take the place of the one on show': keepsTheShownPlan,
  'a model is rolled back, and adopted again': rollsBackAndAdopts,
  'a page says why it has no data, and recovers': recovers,
  'a hidden tab asks for nothing': restsWhileHidden,
  'a viewer is told why a button is unavailable, and signs in': signsIn,
  'without the server the last view stays, with a warning': outlivesTheServer,
};

void test('the console', async context => {
  const demo = await startDemo();
  const browser = await startChromium();
  try {
    const page = await newPage(browser);
    const faults: string[] = [];
    // Chromium reports a breach of the content security policy as an error.
    page.on(
        'console',
        message => message.type() === 'error' && faults.push(`${message.text()} ${message.location().url}`));
    page.on('pageerror', error => faults.push(String(error.stack)));
    page.on(
        'request',
        request =>
            new URL(request.url()).origin !== demo.origin && faults.push(`asked for ${request.url()}`));
    page.on('dialog', dialog => {
      faults.push(`a script showed ${dialog.message()}`);
      void dialog.dismiss();
    });
    const cluster = `clusters/${(await demo.get<Status>('status')).clusters[0]?.name}`;
    for (const [name, step] of Object.entries(STEPS)) {
      await context.test(name, async () => {
        await step({demo, page, cluster, faults}).catch((error: unknown) => {
          console.error(demo.log());
          throw error;
        });
        // An approval that comes after its plan was replaced is refused.
        excuse(faults, /status of 409.*approve$/);
        assert.deepEqual(faults.splice(0), []);
      });
    }
  } finally {
    await browser.close();
    await demo.stop();
  }
});
