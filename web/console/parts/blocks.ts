// The small pieces that pages are made of.

import {Watched} from '../api/watch';
import {here, hostAddress} from '../core/address';
import {Child, h, View} from '../core/view';
import {capital, percent, sentence} from '../core/words';

import {icon} from './icon';

export type Tone = 'plain'|'info'|'good'|'warning'|'critical';

/** The states of plans, actions, visits and models. */
const TONES: Record<string, Tone> = {
  pending: 'warning',
  unknown: 'warning',
  held: 'warning',
  approved: 'info',
  running: 'info',
  done: 'good',
  succeeded: 'good',
  upgraded: 'good',
  adopted: 'good',
  failed: 'critical',
};

export function link(href: string, ...children: Child[]): View {
  return h('a', {attributes: {href}}, children);
}

export function buttonLink(href: string, label: string): View {
  return h('a.button', {attributes: {href}}, label);
}

export function hostLink(host: string): View {
  return h('a.name', {attributes: {href: hostAddress(host)}}, host);
}

export function badge(text: string, tone: Tone = 'plain'): View {
  return h(`span.badge.${tone}`, text);
}

export function stateBadge(state: string): View {
  return badge(capital(state.replace('_', ' ')), TONES[state]);
}

export function notice(tone: Exclude<Tone, 'plain'>, ...children: Child[]): View {
  return h(`div.notice.${tone}`, icon(tone), h('div', children));
}

export function empty(title: string, ...help: Child[]): View {
  return h('div.nothing', h('strong', title), help.length > 0 && h('p', help));
}

export function card(title: string, tools: Child, ...children: Child[]): View {
  return h(
      'section.card', {key: title, attributes: {'aria-label': title}},
      h('div.card-head', h('h2', title), h('div.tools', tools)), children);
}

export function figure(label: string, value: string, remark: Child = null): View {
  return h('div.figure', h('dt', label), h('dd.value', value), h('dd.remark', remark));
}

export function figures(...children: Child[]): View {
  return h('dl.figures', children);
}

export function facts(rows: Array<[string, Child]>): View {
  return h('dl.facts', rows.map(([name, value]) => h('div', h('dt', name), h('dd', value))));
}

export function bullets(lines: Child[]): Child {
  return lines.length > 0 && h('ul.bullets', lines.map(line => h('li', line)));
}

export function bar(share: number|null, hot = false): View {
  return h(hot ? 'span.meter.hot' : 'span.meter', {style: {'--share': String(Math.min(share ?? 0, 1))}});
}

export function meter(label: string, share: number|null, hot = false): View {
  return h('div.measure', h('span', label), bar(share, hot), h('span.number', percent(share)));
}

/** Links that set one parameter of the address. */
export function switcher(label: string, name: string, chosen: string, choices: Record<string, string>): View {
  const links = Object.entries(choices).map(
      ([value, text]) =>
          h('a', {attributes: {href: here({[name]: value, page: null}), 'aria-current': value === chosen}},
            text));
  return h('div.switcher', {attributes: {role: 'group', 'aria-label': label}}, links);
}

/** What `draw` makes of the data, or else that it is on its way or why it is missing. */
export function loaded<Data>({data, error}: Watched<Data>, draw: (data: Data) => Child): Child {
  if (data === undefined && !error) return h('div.loading', {attributes: {role: 'status'}}, 'Loading…');
  const cause = error && sentence(capital(error.message));
  if (data === undefined) return notice(error?.status === 503 ? 'info' : 'warning', cause);
  // That the service is gone is said once, above the page.
  return [error && error.status !== 0 && notice('warning', `This is out of date. ${cause}`), draw(data)];
}
