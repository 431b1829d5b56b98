// How figures and times are written. What is not known is a dash, and never a zero.

const UNKNOWN = '–';
const UNITS = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']] as const;
const whole = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0}).format;
const small = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3}).format;

export function amount(value: number|null|undefined): string {
  if (value === null || value === undefined) return UNKNOWN;
  return Math.abs(value) >= 100 ? whole(value) : small(value);
}

export function quantity(value: number|null|undefined, unit: string): string {
  return value === null || value === undefined ? UNKNOWN : `${amount(value)} ${unit}`;
}

export function percent(share: number|null|undefined): string {
  return share === null || share === undefined ? UNKNOWN : `${whole(100 * share)}%`;
}

export function count(value: number, noun: string): string {
  return `${amount(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function money(value: number|null, currency: string|null, digits = 2): string {
  if (value === null) return UNKNOWN;
  const figure = value.toLocaleString('en-US', {minimumFractionDigits: 2, maximumFractionDigits: digits});
  return `${figure} ${currency ?? ''}`.trim();
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The records call the service itself "auto". */
export function person(name: string): string {
  return name === 'auto' ? 'Berth' : name;
}

export function sentence(text: string): string {
  // Any other first word may be a name, whose case matters.
  const begun = /^(it|the|a|no|nothing|nobody|after|plan) /.test(text) ? capital(text) : text;
  return /[.!?]$/.test(begun) ? begun : `${begun}.`;
}

/** "3 d 4 h", "12 min": the largest unit, and the next while the largest is below ten. */
export function duration(length: number|null): string {
  if (length === null) return UNKNOWN;
  const total = Math.round(length);
  const index = UNITS.findIndex(([size]) => total >= size);
  const [unit, next] = [UNITS[index], UNITS[index + 1]];
  if (!unit) return '0 s';
  const first = Math.floor(total / unit[0]);
  const rest = next && first < 10 ? Math.floor(total % unit[0] / next[0]) : 0;
  return `${first} ${unit[1]}${rest > 0 ? ` ${rest} ${next?.[1]}` : ''}`;
}

export function seconds(time: string): number {
  return Date.parse(time) / 1000;
}

/** `now` is the service's time, which in the demo is not the browser's. */
export function ago(time: string, now: string): string {
  const passed = seconds(now) - seconds(time);
  return passed < 60 ? 'just now' : `${duration(passed - passed % (passed < 86400 ? 60 : 3600))} ago`;
}

const formats = new Map<string, Intl.DateTimeFormat>();

function formatted(time: string, options: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat('en-GB', options);
  formats.set(key, format);
  return format.format(new Date(time));
}

export function clock(time: string, timeZone = 'UTC'): string {
  return formatted(time, {timeZone, timeStyle: 'short'});
}

export function day(time: string, timeZone = 'UTC'): string {
  return formatted(time, {timeZone, weekday: 'short', day: 'numeric', month: 'short'}).replace(',', '');
}

export function moment(time: string): string {
  return `${day(time)} ${clock(time)}`;
}

/** `zone` if this browser knows it, and otherwise UTC. */
export function knownZone(zone: string): string {
  try {
    clock('2000-01-01', zone);
    return zone;
  } catch {
    return 'UTC';
  }
}
