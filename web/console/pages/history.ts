// What was done to the cluster, and who decided what.

import {path} from '../api/client';
import {History, Run} from '../api/plans';
import {AuditEntry, Cluster} from '../api/status';
import {SELDOM, watch} from '../api/watch';
import {choice, here, parameter, planAddress, wholeParameter} from '../core/address';
import {Context} from '../core/context';
import {Child, h, View} from '../core/view';
import {capital, count, moment, person} from '../core/words';
import {badge, buttonLink, card, empty, link, loaded, switcher} from '../parts/blocks';
import {heading} from '../parts/heading';
import {shortened, table} from '../parts/table';
import {actionList, actionWords} from '../plans/moves';
import {visitTable} from '../plans/window';

const MOST_RUNS = 100;
const AUDIT_PAGE_SIZE = 50;

/** The journal's summary begins with the id of the service's plan, where there was one. */
function runSummary({summary, actions}: Run): Child {
  const [, id, rest] = /^The service's plan (\d+): (.*)$/s.exec(summary) ?? [];
  if (id === undefined) return summary || count(actions.length, 'action');
  return [link(planAddress(Number(id), null), `Plan ${id}`), ': ', rest];
}

function runEntry(run: Run): View {
  const done = run.actions.filter(action => action.state === 'succeeded').length;
  const failed = run.actions.some(action => action.state === 'failed');
  const tally = badge(
      `${done} of ${run.actions.length} done${failed ? ', with failures' : ''}`,
      failed                          ? 'critical' :
          done === run.actions.length ? 'good' :
                                        'plain');
  return h(
      'details.entry', {key: run.plan},
      h('summary.row', h('span.stamp', moment(run.applied)),
        h('span.text', runSummary(run),
          h('span.muted', ` By ${person(run.applied_by)}; number ${run.plan} in berth history.`)),
        tally),
      actionList(`run ${run.plan}`, run.actions));
}

function actions({name}: Cluster): Child {
  const subject = parameter('subject');
  const answer = watch<History>(
      path`clusters/${name}/history?limit=${MOST_RUNS}` + (subject ? path`&subject=${subject}` : ''), SELDOM);
  const filter = subject && h('span', `Only ${subject} `, link(here({subject: null}), 'Show all'));
  return loaded(
      answer,
      ({plans, other_actions, visits}) =>
          [card(
               'Plans carried out', filter,
               plans.length === 0 ? empty('Nothing has been carried out') :
                                    shortened('runs', [...plans].reverse(), 20, shown => shown.map(runEntry)),
               plans.length >= MOST_RUNS &&
                   h('p.aside', `These are the latest ${MOST_RUNS}. `, h('code', 'berth history'),
                     ' has the rest.')),
           other_actions.length > 0 &&
               card(
                   'Other actions', null,
                   shortened(
                       'others', [...other_actions].reverse(), 10,
                       shown => table(
                           'Other actions', shown, action => `${action.ended} ${action.vm ?? action.host}`,
                           [
                             {title: 'When (UTC)', cell: action => moment(action.ended)},
                             {
                               title: 'What',
                               cell: action => [actionWords(action), h('p.muted', action.reason)],
                               kind: 'prose'
                             },
                             {title: 'By', cell: action => person(action.by)},
                           ]))),
           visits.length > 0 && card('Upgrade visits', null, visitTable('past visits', visits)),
  ]);
}

function audit(): View {
  const before = wholeParameter('before');
  const answer = watch<{entries: AuditEntry[]}>(
      path`audit?limit=${AUDIT_PAGE_SIZE}` + (before === null ? '' : path`&before=${before}`));
  const last = answer.data?.entries[AUDIT_PAGE_SIZE - 1];
  const steps = [
    before !== null && buttonLink(here({before: null}), 'Newest'),
    last && buttonLink(here({before: last.number}), 'Older')
  ];
  return card(
      'Audit trail', steps,
      loaded(
          answer,
          ({entries}) => entries.length === 0 ?
              empty('Nothing has been decided') :
              table('Audit trail', entries, entry => entry.number, [
                {title: 'When (UTC)', cell: entry => moment(entry.time)},
                {title: 'Who', cell: entry => person(entry.who)},
                {title: 'Did', cell: entry => capital(entry.deed.replace(/_/g, ' '))},
                {title: 'Cluster', cell: entry => entry.cluster},
                {title: 'Detail', cell: entry => entry.detail, kind: 'prose'},
              ])));
}

export function historyPage({cluster}: Context): Child {
  const part = choice('part', ['actions', 'audit'], 'actions');
  return [
    heading(
        'History', 'What Berth did and why, and who decided it. Times are in UTC.',
        cluster && switcher('Part', 'part', part, {actions: 'Actions', audit: 'Audit trail'})),
    cluster && part === 'actions' ? actions(cluster) : audit(),
  ];
}
