// The overview's hosts: as a map or as a table, a page at a time.

import {path} from '../api/client';
import {Fleet, Host} from '../api/fleet';
import {Cluster} from '../api/status';
import {watch, Watched} from '../api/watch';
import {choice, here, parameter} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {amount, percent} from '../core/words';
import {badge, bar, card, empty, hostLink, link, loaded, switcher} from '../parts/blocks';
import {hostBadges, isHot} from '../parts/host';
import {Column, pageOffset, pager, table} from '../parts/table';

import {fleetGrid, hostMap} from './host_map';

const PAGE_SIZE = 48;

/** Each puts the hosts of most interest first. */
const ORDERS = {
  name: () => 0,
  state: (host: Host) => host.state === 'failed' ? 3 :
      host.degraded !== null                     ? 2 :
                                                   Number(host.state !== 'on'),
  vms: (host: Host) => host.vms,
  cpu: (host: Host) => host.cpu_used_share ?? -1,
  cpus: (host: Host) => host.cpus_allocated_share,
  memory: (host: Host) => host.memory_allocated_share,
};
type Order = keyof typeof ORDERS;

/** Without their VMs. */
export function allHosts({name}: Cluster, sought = ''): Watched<Fleet> {
  return watch<Fleet>(path`clusters/${name}/fleet?vms=false&limit=100000` + (sought && path`&q=${sought}`));
}

function hostTable({hosts, hot_cpu}: Fleet): Child {
  const chosen = choice('sort', Object.keys(ORDERS) as Order[], 'name');
  const rank: (host: Host) => number = ORDERS[chosen];
  const offset = pageOffset(PAGE_SIZE);
  const rows = [...hosts].sort((a, b) => rank(b) - rank(a)).slice(offset, offset + PAGE_SIZE);
  const sortable = (title: string, order: Order, cell: (host: Host) => Child): Column<Host> => ({
    title: link(here({sort: order, page: null}), title),
    sorted: order !== chosen ? undefined :
        order === 'name'     ? 'ascending' :
                               'descending',
    cell,
  });
  const share = (value: number|null, hot = false): View => h('span.share', bar(value, hot), percent(value));
  return table('Hosts', rows, host => host.id, [
    sortable('Host', 'name', host => hostLink(host.id)),
    sortable(
        'State', 'state', host => [host.state === 'on' && badge('On', 'good'), hostBadges(host, hot_cpu)]),
    {title: 'Rack', cell: host => host.rack},
    {title: 'Size', cell: host => `${amount(host.cpus)} cpus, ${amount(host.memory_gib)} GiB`},
    {...sortable('VMs', 'vms', host => amount(host.vms)), kind: 'number'},
    sortable('CPU in use', 'cpu', host => share(host.cpu_used_share, isHot(host, hot_cpu))),
    sortable('CPUs allocated', 'cpus', host => share(host.cpus_allocated_share)),
    sortable('Memory allocated', 'memory', host => share(host.memory_allocated_share)),
  ]);
}

export function hostCards({cluster}: ClusterContext): Child {
  const sought = parameter('q') ?? '';
  const shape = choice('as', ['map', 'table'], 'map');
  const all = allHosts(cluster, sought);
  const total = all.data?.matching ?? 0;
  const tools = [
    sought !== '' && h('span', `Matching “${sought}” `, link(here({q: null, page: null}), 'Show all')),
    pager(total, PAGE_SIZE),
    switcher('Show the hosts as', 'as', shape, {map: 'Map', table: 'Table'}),
  ];
  const map = (): Child => {
    const part = path`clusters/${cluster.name}/fleet?offset=${pageOffset(PAGE_SIZE)}&limit=${PAGE_SIZE}`;
    return loaded(
        watch<Fleet>(part + (sought && path`&q=${sought}`)), fleet => hostMap(fleet, sought !== ''));
  };
  const none = all.data?.matching === 0 &&
      empty(sought === '' ? 'This cluster has no hosts' : 'No host or VM matches');
  return [
    all.data && total > PAGE_SIZE && card(`${amount(total)} hosts at a glance`, null, fleetGrid(all.data)),
    card('Hosts', tools, none || (shape === 'table' ? loaded(all, hostTable) : map())),
  ];
}
