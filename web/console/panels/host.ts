// One host: its load, its VMs, and what can be done with it.

import {seriesStyle} from '../../lib/theme';
import {LOAD} from '../../lib/units';
import {path} from '../api/client';
import {Fleet, Guest, Host} from '../api/fleet';
import {HostSeries} from '../api/learning';
import {Plan} from '../api/plans';
import {Alert} from '../api/status';
import {SELDOM, watch} from '../api/watch';
import {here, pageAddress, vmAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {amount, count, sentence} from '../core/words';
import {badge, buttonLink, empty, link, loaded, meter, notice, stateBadge} from '../parts/blocks';
import {timeChart} from '../parts/chart';
import {deedButton} from '../parts/deed';
import {hostBadges, isHot} from '../parts/host';
import {shortened, table} from '../parts/table';
import {openPlans, planList} from '../plans/list';

export function guestBadges({state, moving, movable}: Guest): Child {
  return [
    state !== 'running' && stateBadge(state), moving && badge('Moving', 'info'),
    !movable && !moving && state === 'running' && badge('Cannot move')
  ];
}

function guestTable({id, guests = []}: Host): Child {
  if (guests.length === 0) return empty('No VM is on this host');
  return shortened(
      `guests of ${id}`, guests, 50,
      shown => table('VMs', shown, guest => guest.id, [
        {
          title: 'Name',
          cell: guest => [link(vmAddress(guest.id, id), guest.name), ' ', guestBadges(guest)],
          kind: 'prose'
        },
        {title: 'Tenant', cell: guest => guest.tenant},
        {
          title: 'CPUs in use',
          cell: guest => `${guest.cpus_used?.toFixed(1) ?? amount(null)} of ${amount(guest.cpus)}`,
          kind: 'number'
        },
        {title: 'GiB', cell: guest => amount(guest.memory_gib), kind: 'number'},
      ]));
}

function choices(context: ClusterContext, {id, state, vms}: Host): View {
  const closed = state === 'maintenance';
  return h(
      'div.actions',
      (state === 'on' || (closed && vms > 0)) &&
          buttonLink(here({drain: 'yes'}), 'What if I drain this host?'),
      closed && deedButton<Plan>(context, {
        label: 'Open this host',
        target: path`clusters/${context.cluster.name}/hosts/${id}/open`,
        question: {
          title: `Open ${id}?`,
          text: 'VMs may then be placed on it and moved to it. This needs no further approval.',
          confirm: 'Open the host'
        },
        success: `${id} will be opened.`,
      }),
      buttonLink(pageAddress('history', {subject: id}), 'Its history'),
      closed && h('span.muted', context.hindrance));
}

export function hostPanel(context: ClusterContext, id: string): Child {
  const {name} = context.cluster;
  const answer = watch<Host>(path`clusters/${name}/hosts/${id}`);
  const series = watch<HostSeries>(path`clusters/${name}/hosts/${id}/series?span=3d`, SELDOM);
  const hotCpu =
      watch<Fleet>(path`clusters/${name}/fleet?vms=false&limit=1`, SELDOM).data?.hot_cpu ?? Infinity;
  const alerts =
      watch<{alerts: Alert[]}>('alerts').data?.alerts.filter(
          alert => alert.cluster === name && alert.kind.startsWith('host_') && alert.subject === id) ??
      [];
  const plans = openPlans().data?.plans.filter(plan => plan.cluster === name && plan.subject === id) ?? [];
  return [
    h('p.over', 'Host'),
    h('h2', id, ' ', answer.data && hostBadges(answer.data, hotCpu)),
    loaded(
        answer,
        host =>
            [h('p.muted',
               [count(host.cpus, 'cpu'), `${amount(host.memory_gib)} GiB`, host.rack].filter(Boolean).join(
                   ' · ')),
             choices(context, host),
             alerts.map(alert => notice(alert.severity, sentence(alert.text))),
             alerts.length === 0 && host.degraded !== null && notice('warning', sentence(host.degraded)),
             plans.length > 0 && planList(context, plans),
             h('div.measures', meter('CPU in use', host.cpu_used_share, isHot(host, hotCpu)),
               meter('CPUs allocated', host.cpus_allocated_share),
               meter('Memory in use', host.memory_used_share),
               meter('Memory allocated', host.memory_allocated_share)),
             h('h3', 'VMs'),
             guestTable(host),
             h('h3', 'The last three days'),
             loaded(
                 series,
                 ({points}) => timeChart(
                     `The load of ${id}`, points, LOAD,
                     [
                       {label: 'CPU', style: seriesStyle(0), value: point => point.cpu_used_share},
                       {
                         label: 'CPU peak',
                         style: {...seriesStyle(1), dashed: true},
                         value: point => point.cpu_used_share_peak
                       },
                       {label: 'Memory', style: seriesStyle(2), value: point => point.memory_used_share},
                     ])),
  ]),
  ];
}
