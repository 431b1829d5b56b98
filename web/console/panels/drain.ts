// What draining a host would take.

import {path} from '../api/client';
import {Moves, Plan} from '../api/plans';
import {ONCE, refresh, watch} from '../api/watch';
import {go, hostAddress, planAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h} from '../core/view';
import {link, loaded} from '../parts/blocks';
import {deedButton, deeds} from '../parts/deed';
import {movesDetail} from '../plans/moves';

export function drainPanel(context: ClusterContext, host: string): Child {
  const target = path`clusters/${context.cluster.name}/hosts/${host}/drain`;
  const propose = deedButton<Plan>(context, {
    label: 'Propose this drain',
    primary: true,
    target,
    success: 'The drain is proposed, and awaits approval.',
    next: plan => go(planAddress(plan.id, plan.cluster)),
  });
  return [
    h('p.over', link(hostAddress(host), `← ${host}`)),
    h('h2', `What if I drain ${host}?`),
    loaded(
        watch<Moves>(target, ONCE),
        moves =>
            [h('p.lead', moves.summary),
             h('p.muted', 'Nothing has changed. A proposal is planned afresh, and then awaits approval.'),
             deeds(
                 context, moves.actions.length > 0 && propose,
                 h('button', {on: {click: refresh}}, 'Plan again')),
             movesDetail(`drain ${host}`, moves),
  ]),
  ];
}
