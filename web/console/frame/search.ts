// The search box: hosts, VMs, services and pages, chosen with the arrow keys.

import {path} from '../api/client';
import {Fleet} from '../api/fleet';
import {Service} from '../api/scaling';
import {SELDOM, watch} from '../api/watch';
import {go, hostAddress, pageAddress, vmAddress} from '../core/address';
import {Context} from '../core/context';
import {redraw} from '../core/redraw';
import {h, View} from '../core/view';
import {capital, count} from '../core/words';
import {PAGES} from '../pages/pages';
import {icon} from '../parts/icon';

const MOST_OF_A_KIND = 6;
const TYPING_PAUSE_MS = 120;
const MOST_CHARACTERS = 200;

interface Match {
  kind: string;
  name: string;
  remark: string;
  address: string;
}

let typed = '';
/** What is looked for, which follows `typed` after a pause. */
let sought = '';
let active = 0;
let focused = false;
/** Enter was pressed before the matches came. */
let impatient = false;
let timer: number|undefined;

function holds(text: string): boolean {
  return text.toLowerCase().includes(sought.toLowerCase());
}

function fleetMatches({hosts, matching}: Fleet): Match[] {
  const named = hosts.filter(host => holds(host.id) || !host.guests?.some(guest => guest.matches))
                    .map(host => ({
                           kind: 'Host',
                           name: host.id,
                           remark: `${host.state}, ${count(host.vms, 'VM')}`,
                           address: hostAddress(host.id)
                         }));
  const vms = hosts.flatMap(
      host => (host.guests ?? []).filter(guest => guest.matches).map(guest => ({
                                                                       kind: 'VM',
                                                                       name: guest.name,
                                                                       remark: `on ${host.id}`,
                                                                       address: vmAddress(guest.id, host.id)
                                                                     })));
  const exactFirst = (matches: Match[]): Match[] =>
      matches.sort((a, b) => Number(b.name === sought) - Number(a.name === sought)).slice(0, MOST_OF_A_KIND);
  const all = {
    kind: 'Map',
    name: `Show ${count(matching, 'matching host')}`,
    remark: '',
    address: pageAddress('overview', {q: sought})
  };
  return [...exactFirst(named), ...exactFirst(vms), ...(matching > 0 ? [all] : [])];
}

/** A sentence in place of the matches, while they are not known. */
function find({cluster, status}: Context): Match[]|string {
  if (sought !== typed.trim()) return 'Searching…';
  const fleet = cluster && watch<Fleet>(path`clusters/${cluster.name}/fleet?q=${sought}&limit=20`, SELDOM);
  const services = status.scaling === null ? undefined : watch<{services: Service[]}>('services', SELDOM);
  if ([fleet, services].some(answer => answer && !answer.data && !answer.error)) return 'Searching…';
  const matches = [
    ...(fleet?.data ? fleetMatches(fleet.data) : []),
    ...(services?.data?.services ?? [])
        .filter(({name}) => holds(name))
        .slice(0, MOST_OF_A_KIND)
        .map(({name, workload}) => ({
               kind: 'Service',
               name,
               remark: workload ?? '',
               address: pageAddress('services', {service: name})
             })),
    ...PAGES.filter(({name}) => holds(name))
        .map(({name}) => ({kind: 'Page', name: capital(name), remark: '', address: pageAddress(name)})),
  ];
  if (matches.length > 0) return matches;
  return fleet?.error ? capital(fleet.error.message) : `Nothing matches “${sought}”.`;
}

function type(text: string): void {
  typed = text;
  active = 0;
  impatient = false;
  clearTimeout(timer);
  timer = setTimeout(() => {
    sought = typed.trim();
    redraw();
  }, TYPING_PAUSE_MS);
  redraw();
}

function choose(match: Match|undefined): void {
  if (!match) return;
  type('');
  go(match.address);
}

function press(event: KeyboardEvent, matches: Match[]): void {
  if (event.isComposing) return;
  if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
    active = (active + (event.key === 'ArrowDown' ? 1 : matches.length - 1)) % Math.max(matches.length, 1);
  } else if (event.key === 'Enter') {
    impatient = true;
  } else if (event.key === 'Escape' && typed !== '') {
    type('');
  } else {
    return;
  }
  event.preventDefault();
  redraw();
}

function option(match: Match, index: number): View {
  return h(
      'li', {
        attributes: {id: `match-${index}`, role: 'option', 'aria-selected': index === active},
        on: {click: () => choose(match)},
      },
      h('span.kind', match.kind), h('span.title', match.name), h('span.muted', match.remark));
}

export function search(context: Context): View {
  const open = focused && typed.trim() !== '';
  const found = open ? find(context) : [];
  const matches = typeof found === 'string' ? [] : found;
  if (impatient) choose(matches[active]);
  const setFocused = (now: boolean): void => {
    focused = now;
    impatient = false;
    redraw();
  };
  const input = h('input', {
    value: typed,
    attributes: {
      id: 'search',
      role: 'combobox',
      placeholder: 'Search hosts, VMs, tenants, racks',
      autocomplete: 'off',
      spellcheck: 'false',
      maxlength: MOST_CHARACTERS,
      'aria-label': 'Search',
      'aria-keyshortcuts': '/',
      'aria-controls': 'matches',
      'aria-expanded': matches.length > 0,
      'aria-activedescendant': matches.length > 0 ? `match-${active}` : null,
    },
    on: {
      input: event => type((event.target as HTMLInputElement).value),
      keydown: event => press(event, matches),
      focus: () => setFocused(true),
      blur: () => setFocused(false),
    },
  });
  // A press on the list must not take the focus from the box, which would close it.
  const list =
      h('div.matches', {attributes: {hidden: !open}, on: {mousedown: event => event.preventDefault()}},
        h('ul', {attributes: {id: 'matches', role: 'listbox', 'aria-label': 'Matches'}}, matches.map(option)),
        h('p', {attributes: {role: 'status'}}, typeof found === 'string' && found));
  return h(
      'div.search', {attributes: {role: 'search'}}, icon('search'), input,
      h('kbd', {attributes: {'aria-hidden': true}}, '/'), list);
}
