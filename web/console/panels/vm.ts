// One VM: why it is where it is, where else it could go, and how long it should last.

import {path} from '../api/client';
import {Explanation, Guest, Host} from '../api/fleet';
import {Prediction, Predictions} from '../api/learning';
import {ONCE, SELDOM, watch} from '../api/watch';
import {hostAddress, pageAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h} from '../core/view';
import {amount, count, duration, percent} from '../core/words';
import {bullets, buttonLink, facts, hostLink, link, loaded, meter, notice} from '../parts/blocks';
import {table} from '../parts/table';

import {guestBadges} from './host';

export function remainingLife({remaining_s}: Prediction): string {
  return remaining_s === null ? 'Longer than the model knows' : `About ${duration(remaining_s)}`;
}

function life({vms, note}: Predictions, id: string): Child {
  const vm = vms.find(each => each.id === id);
  if (!vm) return h('p.muted', note ?? 'There is no prediction for this VM.');
  return [
    facts([['Age', duration(vm.age_s)], ['Time left', remainingLife(vm)]]),
    h('div.measures', meter('Outlasts an hour', vm.outlasts_hour), meter('A day', vm.outlasts_day),
      meter('A week', vm.outlasts_week)),
  ];
}

function reasons({summary, facts: lines, planned, current, alternatives}: Explanation): Child {
  return [
    h('p.lead', summary),
    bullets(lines),
    planned.map(({to, reason}) => notice('info', 'A plan would move it to ', hostLink(to), `. ${reason}`)),
    h('h3', 'Where else it could go'),
    h('p', alternatives.summary),
    alternatives.best.length > 0 &&
        table(
            'Hosts that fit', [current, ...alternatives.best], ({host}) => host,
            [
              {
                title: 'Host',
                cell: ranked => [hostLink(ranked.host), ranked === current && h('span.muted', ' (now)')]
              },
              {title: 'Cost (less is better)', cell: ({score}) => amount(score), kind: 'number'},
              {title: 'CPU with it', cell: ({with_vm}) => percent(with_vm.cpu_used_share), kind: 'number'},
              {
                title: 'Memory with it',
                cell: ({with_vm}) => percent(with_vm.memory_allocated_share),
                kind: 'number'
              },
            ]),
    bullets(alternatives.ruled_out.map(({text}) => text)),
  ];
}

function size({cpus, memory_gib, tenant, id, name}: Guest): string {
  return [
    count(cpus, 'cpu'), `${amount(memory_gib)} GiB`, tenant && `tenant ${tenant}`, id !== name && `id ${id}`
  ].filter(Boolean)
      .join(' · ');
}

/** `lastHost` is where the link knew the VM to be. */
export function vmPanel({cluster: {name}}: ClusterContext, id: string, lastHost: string|null): Child {
  const explanation = watch<Explanation>(path`clusters/${name}/vms/${id}`, ONCE);
  const host = explanation.data?.current.host ?? lastHost;
  const guests = host === null ? undefined : watch<Host>(path`clusters/${name}/hosts/${host}`).data?.guests;
  const guest = guests?.find(each => each.id === id);
  return [
    h('p.over', host === null ? 'VM' : ['VM on ', link(hostAddress(host), host)]),
    h('h2', guest?.name ?? id, ' ', guest && guestBadges(guest)),
    guest && h('p.muted', size(guest)),
    h('div.actions', buttonLink(pageAddress('history', {subject: id}), 'Its history')),
    guests && !guest && explanation.data && notice('info', `It has left ${host} since this was worked out.`),
    h('h3', 'Why it is here'),
    loaded(explanation, reasons),
    h('h3', 'Predicted life'),
    loaded(
        watch<Predictions>(path`clusters/${name}/predictions?q=${id}&limit=1000`, SELDOM),
        predictions => life(predictions, id)),
  ];
}
