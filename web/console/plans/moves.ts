// A plan of moves: what it does and why, what stops it, and each host before and after.

import {HostFigures} from '../api/fleet';
import {Action, Blocker, Moves} from '../api/plans';
import {vmAddress} from '../core/address';
import {Child, h, View} from '../core/view';
import {amount, capital, count, duration, percent, sentence} from '../core/words';
import {bar, bullets, figure, figures, hostLink, link, notice, stateBadge} from '../parts/blocks';
import {hostState} from '../parts/host';
import {shortened, table} from '../parts/table';

const SHOWN_AT_FIRST = 12;
const VERBS: Record<string, string> = {
  power_on: 'Switch on',
  power_off: 'Switch off',
  migrate: 'Move'
};

export function actionWords({type, vm, vm_name, from, to, host}: Action): Child {
  const verb = `${VERBS[type] ?? capital(type)} `;
  if (vm === undefined) return [verb, hostLink(host ?? '')];
  return [
    verb, link(vmAddress(vm), vm_name ?? vm), ' from ', hostLink(from ?? ''), ' to ', hostLink(to ?? '')
  ];
}

export function actionList(name: string, actions: Action[]): Child {
  const step = (action: Action): View =>
      h('li',
        h('div.text', h('div', actionWords(action)), h('p.muted', action.reason),
          action.detail && h('p', sentence(action.detail))),
        action.state !== undefined && stateBadge(action.state));
  return shortened(`actions of ${name}`, actions, SHOWN_AT_FIRST, shown => h('ol.steps', shown.map(step)));
}

export function blockerList(name: string, blockers: Blocker[]): Child {
  return shortened(
      `blockers of ${name}`, blockers, 5,
      shown => shown.map(
          ({reason, remedy}) => notice(
              'warning', sentence(reason), remedy && h('p', h('strong', 'Remedy: '), sentence(remedy)))));
}

function change(before: string, after: string): Child {
  return before === after ? after : [h('span.muted', before), ' → ', h('strong', after)];
}

function beforeAndAfter(name: string, hosts: Moves['hosts']): Child {
  type Row = Moves['hosts'][number];
  const shares = (share: keyof HostFigures&`${string}_share`) => ({before, after}: Row): View =>
      h('span.share', h('span.bars', bar(before[share]), bar(after[share])),
        h('span', change(percent(before[share]), percent(after[share]))));
  return shortened(
      `hosts of ${name}`, hosts, SHOWN_AT_FIRST,
      shown => table('Hosts before and after', shown, host => host.id, [
        {title: 'Host', cell: host => hostLink(host.id)},
        {title: 'State', cell: ({before, after}) => change(hostState(before), hostState(after))},
        {title: 'VMs', cell: ({before, after}) => change(amount(before.vms), amount(after.vms))},
        {title: 'CPU in use', cell: shares('cpu_used_share')},
        {title: 'Memory allocated', cell: shares('memory_allocated_share')},
      ]));
}

function movesFigures({actions, estimate_s, failover, power}: Moves): View {
  const migrations = actions.filter(action => action.type === 'migrate').length;
  return figures(
      figure('Migrations', amount(migrations), `of ${count(actions.length, 'action')}`),
      figure('Takes about', duration(estimate_s)),
      figure(
          'Leaves room for', count(failover.survivable, 'failed host'), `${amount(failover.wanted)} wanted`),
      power && power.watts_saved !== 0 &&
          figure(
              power.watts_saved > 0 ? 'Saves' : 'Draws more', `${amount(Math.abs(power.watts_saved))} W`,
              power.estimated && 'estimated'));
}

/** Without the target, since the journal has the one that the platform chose. */
function deedOf({type, vm, host, from}: Action): string {
  return JSON.stringify([type, vm, host, from]);
}

/** The journal lacks the actions that were dropped before the plan began, such as moving a VM that ended. */
function withProgress(planned: Action[], journalled: Action[]): Action[] {
  let next = 0;
  return planned.map(action => {
    const record = journalled[next];
    if (!record || deedOf(record) !== deedOf(action)) return {...action, state: 'left_out'};
    next += 1;
    return {...record, ...action, to: record.to};
  });
}

export function movesDetail(name: string, moves: Moves, progress?: Action[]): Child {
  const actions = progress ? withProgress(moves.actions, progress) : moves.actions;
  return [
    movesFigures(moves),
    moves.blockers.length > 0 && [h('h3', 'Blockers'), blockerList(name, moves.blockers)],
    shortened(
        `warnings of ${name}`, moves.warnings, 3, shown => shown.map(warning => notice('warning', warning))),
    moves.hosts.length > 0 && [h('h3', 'Before and after'), beforeAndAfter(name, moves.hosts)],
    actions.length > 0 && [h('h3', 'Actions and reasons'), actionList(name, actions)],
    moves.notes.length > 0 && [h('h3', 'Notes'), bullets(moves.notes)],
  ];
}
