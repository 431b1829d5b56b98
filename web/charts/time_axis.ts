// Ticks at round times, written as UTC dates or as the time since the start. Times are seconds.

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const ROUND_STEPS = [
  ...[1, 2, 5, 15, 30],
  ...[1, 2, 5, 15, 30].map(minutes => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map(hours => hours * HOUR),
  ...[1, 2, 5, 10, 20, 30, 60, 100, 200].map(days => days * DAY),
];

export interface TimeSpan {
  begin: number;
  finish: number;
  /** Times count from 1970, and are shown as dates. */
  dated: boolean;
}

export interface TimeTick {
  value: number;
  label: string;
}

function dateText(time: number, options: Intl.DateTimeFormatOptions): string {
  return new Date(time * 1000).toLocaleString('en-GB', {timeZone: 'UTC', ...options});
}

function dateTickText(time: number, step: number): string {
  if (time % DAY !== 0) return dateText(time, {timeStyle: step < MINUTE ? 'medium' : 'short'});
  return dateText(time, {day: 'numeric', month: 'short', year: step >= 60 * DAY ? 'numeric' : undefined});
}

/** "3d 4h", "90s": the two largest units, without a part that is zero. */
function elapsedText(seconds: number): string {
  const parts: string[] = [];
  let left = Math.round(seconds);
  for (const [unit, suffix] of [[DAY, 'd'], [HOUR, 'h'], [MINUTE, 'm'], [1, 's']] as const) {
    const count = Math.floor(left / unit);
    left -= count * unit;
    if (count > 0 || parts.length > 0) parts.push(count > 0 ? `${count}${suffix}` : '');
  }
  return parts.slice(0, 2).join(' ').trim() || '0';
}

export function timeTicks(span: TimeSpan, most: number): TimeTick[] {
  const least = (span.finish - span.begin) / Math.max(most, 2);
  const step = ROUND_STEPS.find(round => round >= least) ?? Math.ceil(least / (365 * DAY)) * 365 * DAY;
  const ticks: TimeTick[] = [];
  const first = span.dated ? Math.ceil(span.begin / step) * step : span.begin;
  for (let value = first; value <= span.finish; value += step) {
    ticks.push({value, label: span.dated ? dateTickText(value, step) : elapsedText(value - span.begin)});
  }
  return ticks;
}

export function axisTitle(span: TimeSpan): string {
  return span.dated ? 'Date and time (UTC)' : 'Time since the start';
}

export function momentText(span: TimeSpan, time: number): string {
  if (!span.dated) return `After ${elapsedText(time - span.begin)}`;
  return `${dateText(time, {dateStyle: 'medium', timeStyle: 'short'})} UTC`;
}
