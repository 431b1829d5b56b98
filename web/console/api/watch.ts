// Keeps fresh whatever the page asked for when it was last drawn, and forgets the rest.

import {redraw} from '../core/redraw';

import {ApiError, request} from './client';

export const OFTEN = 1000;
export const USUALLY = 3000;
export const SELDOM = 10_000;
/** For answers that take the service real work. */
export const ONCE = Infinity;

const TICK_MS = 250;
const RETRY_MS = 3000;
/** A large answer is asked for less often. */
const MOST_BYTES_PER_MS = 100;

/** With both, the data is from before the error. With neither, it is on its way. */
export interface Watched<Data> {
  data?: Data;
  error?: ApiError;
  /** When the data came, by the browser's clock. */
  received?: number;
}

interface Entry extends Watched<unknown> {
  everyMs: number;
  text: string;
  due: number;
  /** The request whose answer is awaited. Any other's is out of date. */
  awaited?: Promise<string>;
}

let entries = new Map<string, Entry>();
let earlier = new Map<string, Entry>();
let hurried = false;

/** The demo's clock runs fast, so its console asks more often. */
export function followClock(speed: number): void {
  hurried = speed > 1;
}

function rest(entry: Entry): number {
  if (!entry.error) return Math.max(entry.everyMs, entry.text.length / MOST_BYTES_PER_MS);
  if (entry.error.status === 401) return Infinity;
  const passing = entry.error.status === 0 || entry.error.status >= 429;
  return passing ? RETRY_MS : Math.max(entry.everyMs, RETRY_MS);
}

async function load(target: string, entry: Entry): Promise<void> {
  const asked = request('GET', target);
  entry.awaited = asked;
  entry.due = Infinity;
  const answer = await asked.catch((error: ApiError) => error);
  if (entry.awaited !== asked) return;
  const changed = answer !== entry.text || entry.error !== undefined;
  try {
    if (answer instanceof ApiError) throw answer;
    if (answer !== entry.text) entry.data = JSON.parse(answer);
    Object.assign(entry, {text: answer, error: undefined, received: Date.now()});
  } catch (error) {
    entry.error = error instanceof ApiError ? error : new ApiError(502, 'the answer is not JSON');
  }
  entry.due = performance.now() + rest(entry);
  if (changed) redraw();
}

function poll(): void {
  if (document.hidden) return;
  for (const [target, entry] of entries) {
    if (entry.due <= performance.now()) void load(target, entry);
  }
}

/** For use while the page is drawn. `target` is below /v1/. */
export function watch<Data>(target: string, everyMs = USUALLY): Watched<Data> {
  const entry = entries.get(target) ?? earlier.get(target) ?? {everyMs, text: '', due: 0};
  entry.everyMs = hurried && everyMs === USUALLY ? OFTEN : everyMs;
  entries.set(target, entry);
  return entry as Watched<Data>;
}

export function whileWatching(draw: () => void): void {
  earlier = entries;
  entries = new Map();
  draw();
  earlier.clear();
  poll();
}

/** Asks for everything again. An answer that was already on its way is dropped. */
export function refresh(): void {
  for (const [target, entry] of entries) void load(target, entry);
}

/** For when the caller changes: nothing that the last one was told stays on the page. */
export function forgetAll(): void {
  entries.clear();
  redraw();
}

export function startPolling(): void {
  setInterval(poll, TICK_MS);
}
