// Plans in brief. A row only leads to its plan, so a list that shifts cannot misdirect an approval.

import {Plan} from '../api/plans';
import {OFTEN, USUALLY, watch, Watched} from '../api/watch';
import {currentPage, planAddress} from '../core/address';
import {Context} from '../core/context';
import {h, View} from '../core/view';
import {ago} from '../core/words';
import {stateBadge} from '../parts/blocks';

export function openPlans(): Watched<{plans: Plan[]}> {
  return watch('plans?open=true&limit=1000', currentPage() === 'plans' ? OFTEN : USUALLY);
}

export function isOpen({state}: Plan): boolean {
  return state === 'pending' || state === 'approved' || state === 'running';
}

export function planTitle({kind, subject}: Plan): string {
  const titles = {
    moves: 'Move VMs',
    power: 'Match hosts to the load',
    drain: `Drain ${subject}`,
    open: `Open ${subject}`,
    upgrade: 'Upgrade hosts',
    scale: `Scale ${subject}`,
  };
  return titles[kind] ?? kind;
}

export function planList({status, cluster}: Context, plans: Plan[], chosen: number|null = null): View {
  const row = (plan: Plan): View =>
      h('a.row', {attributes: {href: planAddress(plan.id, plan.cluster), 'aria-current': plan.id === chosen}},
        h('span.text', h('strong', planTitle(plan)),
          plan.cluster !== null && plan.cluster !== cluster?.name && ` on ${plan.cluster}`,
          h('span.muted', ` · plan ${plan.id}`), h('span.summary', plan.summary)),
        h('span.when', stateBadge(plan.state), ago(plan.changed, status.time)));
  return h('ul.rows', plans.map(plan => h('li', {key: plan.id}, row(plan))));
}
