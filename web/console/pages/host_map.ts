// Hosts as cards with a tile for each VM, and a large fleet as a square for each host.

import {Fleet, Guest, Host} from '../api/fleet';
import {go, hostAddress, parameter, vmAddress} from '../core/address';
import {Child, h, remembered, View} from '../core/view';
import {amount, count, percent} from '../core/words';
import {meter} from '../parts/blocks';
import {hostBadges, isHot} from '../parts/host';

const MOST_TILES = 80;
const SHADES = 5;

function shade(share: number|null): string {
  return share === null ? 'unmeasured' : `load-${Math.min(Math.floor(share * SHADES), SHADES - 1)}`;
}

function key(entries: Record<string, string>, ...more: Child[]): View {
  const ramp = Array.from({length: SHADES}, (_, index) => h(`i.load-${index}`));
  return h(
      'p.key', {attributes: {'aria-hidden': true}}, h('span', 'CPU: idle', h('span.ramp', ramp), 'busy'),
      Object.entries(entries).map(([look, meaning]) => h('span', h(`i.${look}`), meaning)), more);
}

function tile(guest: Guest, host: Host, marking: boolean): View {
  const use = guest.cpus_used === null ? null : guest.cpus_used / guest.cpus;
  const looks = [
    guest.state === 'running' ? shade(use) : 'off',
    guest.moving && 'moving',
    marking && !guest.matches && 'faded',
    guest.id === parameter('vm') && 'chosen',
  ];
  const title = `${guest.name}\n${count(guest.cpus, 'cpu')}, ${amount(guest.memory_gib)} GiB, ` +
      (guest.moving                                  ? 'moving' :
           guest.state === 'running' && use !== null ? `${percent(use)} busy` :
                                                       guest.state);
  // The keyboard reaches a VM through its host's panel or the search, and not through every tile.
  return h(['a', ...looks].filter(Boolean).join('.'), {
    key: guest.id,
    attributes: {href: vmAddress(guest.id, host.id), title, tabindex: -1},
    style: {'--size': (guest.memory_gib / host.memory_gib).toFixed(3)},
  });
}

function hostCard(host: Host, hotCpu: number, searching: boolean): View {
  const guests = host.guests ?? [];
  const marking = searching && guests.some(guest => guest.matches);
  const hot = isHot(host, hotCpu);
  const look = host.state === 'failed' ? '.failed' :

      hot || host.degraded !== null ? '.troubled' :
                                      '';
  const shown = marking && guests.length > MOST_TILES ? guests.filter(guest => guest.matches) : guests;
  const tiles = shown.slice(0, MOST_TILES).map(guest => tile(guest, host, marking));
  return h(
      `li.host${look}${host.id === parameter('host') ? '.chosen' : ''}`, {key: host.id},
      h('div.host-head', h('a', {attributes: {href: hostAddress(host.id), title: host.id}}, host.id),
        hostBadges(host, hotCpu)),
      h('p.muted', [count(host.vms, 'VM'), host.rack].filter(Boolean).join(' · ')),
      h('div.tiles', {attributes: {'aria-hidden': true}}, tiles,
        guests.length > tiles.length && `+${guests.length - tiles.length}`),
      host.state !== 'off' && host.state !== 'failed' &&
          [meter('CPU', host.cpu_used_share, hot), meter('Memory', host.memory_allocated_share)]);
}

/** Such a host has nothing to fill a card with. */
function isAsleep({state, guests = [], degraded}: Host): boolean {
  return state === 'off' && guests.length === 0 && degraded === null;
}

export function hostMap({hosts, hot_cpu}: Fleet, searching: boolean): Child {
  const asleep = hosts.filter(isAsleep);
  return [
    h('ul.map', hosts.filter(host => !isAsleep(host)).map(host => hostCard(host, hot_cpu, searching))),
    asleep.length > 0 &&
        h('div.asleep', h('span.muted', 'Off'),
          asleep.map(
              host =>
                  h('a',
                    {key: host.id, attributes: {href: hostAddress(host.id), 'aria-label': `${host.id}, off`}},
                    host.id))),
    key({off: 'not running', unmeasured: 'use unknown', 'moving.load-1': 'moving'},
        h('span', 'A tile is a VM, wider with more memory. Memory is as allocated.')),
  ];
}

function squareLook(host: Host, hotCpu: number): string {
  if (host.state === 'failed') return 'failed';
  if (isHot(host, hotCpu) || host.degraded !== null) return 'troubled';
  if (host.state === 'on') return shade(host.cpu_used_share);
  return host.state === 'off' ? 'off' : 'between';
}

/** For the pointer. The table has the same for the keyboard, and sorts it. */
export const fleetGrid = remembered(({hosts, hot_cpu}: Fleet) => {
  const hostAt = ({target, currentTarget}: Event): Host|undefined =>
      hosts[[...(currentTarget as Element).children].indexOf(target as Element)];
  const click = (event: Event): void => {
    const host = hostAt(event);
    if (host) go(hostAddress(host.id));
  };
  const pointerover = (event: Event): void => {
    const host = hostAt(event);
    if (host)
      (event.target as HTMLElement).title =
          `${host.id}\n${host.state}, ${count(host.vms, 'VM')}, CPU ${percent(host.cpu_used_share)}`;
  };
  const attributes = {
    role: 'img',
    'aria-label': `All ${count(hosts.length, 'host')} as squares. The table lists them.`
  };
  return h(
      'div',
      h('div.squares', {attributes, on: {click, pointerover}},
        hosts.map(host => h(`i.${squareLook(host, hot_cpu)}`))),
      key({troubled: 'hot or degraded', failed: 'failed', between: 'in maintenance or switching', off: 'off'},
          h('span', 'A square is a host.')));
});
