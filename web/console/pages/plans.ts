// The plans of every cluster and service, and the one that the address names.

import {path} from '../api/client';
import {Plan, WholePlan} from '../api/plans';
import {OFTEN, watch} from '../api/watch';
import {parameter, pin, wholeParameter} from '../core/address';
import {Context} from '../core/context';
import {Child, h} from '../core/view';
import {card, empty, loaded} from '../parts/blocks';
import {heading} from '../parts/heading';
import {shortened} from '../parts/table';
import {planDetail} from '../plans/detail';
import {isOpen, openPlans, planList} from '../plans/list';

/** Berth replaces many plans before anyone has decided them. */
function isWorthRecalling(plan: Plan): boolean {
  return !isOpen(plan) && (plan.state !== 'superseded' || plan.decided_by !== null);
}

function chosenPlan(context: Context, id: number|null): Child {
  if (id === null)
    return h(
        'div.card',
        empty(
            'No plan is chosen',
            'Berth proposes a plan when there is something to gain. To drain a host, choose it on the overview.'));
  const answer = watch<WholePlan>(path`plans/${id}`, OFTEN);
  // Its hosts and VMs are looked up in the chosen cluster.
  const cluster = answer.data?.cluster;
  if (cluster && cluster !== parameter('cluster')) pin({cluster});
  return loaded(answer, plan => planDetail(context, plan));
}

export function plansPage(context: Context): Child {
  const open = openPlans();
  const own = (plan: Plan): number => Number(plan.cluster === context.cluster?.name);
  const sorted = [...open.data?.plans ?? []].sort((a, b) => own(b) - own(a));
  // Once in the address, the plan stays on show whatever becomes of it.
  const first = sorted.find(plan => own(plan) || plan.cluster === null);
  if (wholeParameter('plan') === null && first) pin({plan: first.id});
  const id = wholeParameter('plan');
  const list = (name: string, plans: Plan[], otherwise: string): Child => plans.length === 0 ?
      empty(otherwise) :
      shortened(name, plans, 8, shown => planList(context, shown, id));
  return [
    heading(
        'Plans',
        'An approval is for the plan as shown. Berth checks it against the cluster again before each action.'),
    h('div.split', h('div.chosen-one', chosenPlan(context, id)),
      h('div.choices',
        card('Open', null, loaded(open, () => list('open', sorted, 'Nothing awaits approval'))),
        card(
            'Ended', null,
            loaded(
                watch<{plans: Plan[]}>('plans?limit=100'),
                ({plans}) => list('ended', plans.filter(isWorthRecalling), 'None lately'))))),
  ];
}
