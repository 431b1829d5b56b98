// One plan, with the buttons that decide it.

import {path} from '../api/client';
import {Moves, WholePlan} from '../api/plans';
import {ScaleChange} from '../api/scaling';
import {Upgrades, UpgradeWindow} from '../api/upgrades';
import {watch} from '../api/watch';
import {pageAddress, planAddress} from '../core/address';
import {Context} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, amount, clock, count, moment, person, sentence} from '../core/words';
import {bar, figure, figures, link, notice, stateBadge} from '../parts/blocks';
import {deedButton, deeds} from '../parts/deed';

import {isOpen, openPlans, planTitle} from './list';
import {actionList, movesDetail} from './moves';
import {visitTable, windowDetail} from './window';

function decisions(context: Context, plan: WholePlan): Child {
  if (!isOpen(plan)) return null;
  const target = path`plans/${plan.id}/dismiss`;
  if (plan.state === 'pending') {
    return deeds(
        context, deedButton(context, {
          label: 'Approve',
          icon: 'good',
          primary: true,
          target: path`plans/${plan.id}/approve`,
          success: `Plan ${plan.id} is approved.`
        }),
        deedButton(context, {label: 'Dismiss', target, success: `Plan ${plan.id} is dismissed.`}));
  }
  return deeds(
      context, deedButton(context, {
        label: 'Stop',
        target,
        question: {
          title: `Stop plan ${plan.id}?`,
          text: 'No more of it is started. What is under way is seen through, and nothing is undone.',
          confirm: 'Stop the plan'
        },
        success: `No more of plan ${plan.id} is started.`,
      }));
}

/** A newer plan is offered, and never put in this one's place. */
function fate({status}: Context, plan: WholePlan): Child {
  const outcome = plan.outcome && sentence(plan.outcome);
  if (plan.state === 'superseded') {
    const heir = openPlans().data?.plans.find(
        other => other.id > plan.id && other.kind === plan.kind && other.cluster === plan.cluster &&
            other.subject === plan.subject);
    return notice(
        'warning', h('strong', 'This plan no longer stands. '), outcome, ' ',
        heir && link(planAddress(heir.id, heir.cluster), `Review plan ${heir.id}, which replaces it`));
  }
  if (plan.state === 'approved' && status.paused) return notice('info', 'It waits until Berth is resumed.');
  return outcome &&
      notice(plan.state === 'failed'   ? 'critical' :
                 plan.state === 'done' ? 'good' :
                                         'info',
             outcome);
}

function progressBar({progress, state}: WholePlan): Child {
  if (!progress || state !== 'running') return null;
  const done = progress.actions.filter(action => action.state === 'succeeded').length;
  const total = progress.actions.length;
  return h(
      'div.progress', {
        attributes:
            {role: 'progressbar', 'aria-label': 'Actions done', 'aria-valuenow': done, 'aria-valuemax': total}
      },
      bar(done / total), `${done} of ${count(total, 'action')} done`);
}

function scaleDetail(change: ScaleChange): Child {
  return [
    figures(
        figure('Replicas', `${change.from} → ${change.to}`, change.workload),
        figure('Load', amount(change.load)), figure('Forecast', amount(change.forecast), change.basis)),
    h('h3', 'Reason'),
    h('p', sentence(change.reason), ' ',
      link(pageAddress('services', {service: change.service}), 'See its last day')),
  ];
}

function upgradeDetail({cluster, state, id}: WholePlan, window: UpgradeWindow): Child {
  const campaign = state === 'pending' || cluster === null ?
      undefined :
      watch<Upgrades>(path`clusters/${cluster}/upgrades`).data;
  const made =
      campaign?.visits.filter(visit => visit.started >= window.begin && visit.started <= window.end) ?? [];
  return [
    made.length > 0 && [h('h3', 'Visits so far'), visitTable(`visits of ${id}`, made)],
    h('h3', `The window of ${moment(window.begin)} to ${clock(window.end)} UTC`),
    windowDetail(window, 'UTC'),
  ];
}

function body(plan: WholePlan): Child {
  const name = `plan ${plan.id}`;
  if (plan.detail === null) return plan.progress && actionList(name, plan.progress.actions);
  if (plan.kind === 'scale') return scaleDetail(plan.detail as ScaleChange);
  if (plan.kind === 'upgrade') return upgradeDetail(plan, plan.detail as UpgradeWindow);
  return movesDetail(name, plan.detail as Moves, plan.progress?.actions);
}

export function planDetail(context: Context, plan: WholePlan): View {
  const {time} = context.status;
  const story = [
    `Plan ${plan.id}${plan.cluster === null ? '' : ` on ${plan.cluster}`}`,
    `proposed by ${person(plan.created_by)} ${ago(plan.created, time)}`,
    plan.decided_by !== null && `decided by ${person(plan.decided_by)}`,
    plan.history_number !== null && `number ${plan.history_number} in berth history`,
  ];
  return h(
      'article.card.plan', {key: plan.id, attributes: {'aria-label': `Plan ${plan.id}`, tabindex: -1}},
      h('div.card-head',
        h('div',
          h('h2', planTitle(plan), ' ', h('span', {attributes: {role: 'status'}}, stateBadge(plan.state))),
          h('p.muted', story.filter(Boolean).join(' · '))),
        decisions(context, plan)),
      h('p.lead', plan.summary), fate(context, plan), progressBar(plan), body(plan));
}
