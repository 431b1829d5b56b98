// The calendar of maintenance windows, and how far the campaign has come.

import {path} from '../api/client';
import {Calendar, Upgrades, UpgradeWindow} from '../api/upgrades';
import {watch} from '../api/watch';
import {here, parameter, planAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {amount, capital, clock, count, day, knownZone, sentence} from '../core/words';
import {badge, bullets, buttonLink, card, empty, figure, figures, hostLink, loaded, notice} from '../parts/blocks';
import {deedButton, deeds} from '../parts/deed';
import {autonomy, heading} from '../parts/heading';
import {blockerList} from '../plans/moves';
import {visitTable, windowDetail} from '../plans/window';

function calendarCard({status}: ClusterContext, {windows, time_zone, summary, notes}: Calendar): View {
  const zone = knownZone(time_zone);
  const chosen = windows.find(({begin}) => begin === parameter('window')) ??
      windows.find(({visits}) => visits.length > 0);
  const cell = (window: UpgradeWindow): View =>
      h(window.visits.length > 0 ? 'a.window.busy' : 'a.window', {
        key: window.begin,
        attributes: {href: here({window: window.begin}), 'aria-current': window === chosen}
      },
        h('strong', day(window.begin, zone)),
        h('span.muted', `${clock(window.begin, zone)}–${clock(window.end, zone)}`),
        h('span', window.visits.length > 0 ? count(window.visit_count, 'host') : 'Free', ' ',
          window.begin <= status.time && badge('Open', 'good')));
  return card(
      'Calendar', h('span.muted', `Times in ${zone}`), h('p.lead', summary),
      h('div.calendar', windows.map(cell)),
      chosen &&
          [
            h('h3', day(chosen.begin, zone)),
            chosen.visits.length > 0 ? windowDetail(chosen, zone) :
                                       empty('Nothing is planned for this window')
          ],
      bullets(notes));
}

function haltNotice(context: ClusterContext, cause: string): View {
  return notice(
      'critical', h('strong', 'The campaign is halted: '), sentence(cause),
      deeds(context, deedButton(context, {
              label: 'Resume the campaign',
              target: path`clusters/${context.cluster.name}/upgrades/resume`,
              question: {
                title: 'Resume the campaign?',
                text: 'The count of failures begins again. Hosts in repair stay so.',
                confirm: 'Resume'
              },
              success: 'The campaign goes on.',
            })));
}

function campaign(context: ClusterContext, upgrades: Upgrades): Child {
  const {calendar, halted, problem, in_repair, visits} = upgrades;
  const totals = calendar?.totals;
  return [
    halted !== null && haltNotice(context, halted),
    problem !== null && notice('warning', h('strong', 'No calendar can be drawn up: '), sentence(problem)),
    in_repair.length > 0 &&
        notice(
            'warning', h('strong', 'In repair: '), in_repair.map(host => [hostLink(host), ' ']),
            h('p', 'Once a host is mended, run ', h('code', 'berth upgrade clear HOST'), '.')),
    totals &&
        figures(
            figure('Upgrades scheduled', amount(totals.upgrades), `on ${count(totals.hosts, 'host')}`),
            figure('Windows needed', amount(totals.windows), `with ${count(totals.migrations, 'migration')}`),
            figure('Done', amount(totals.done), 'of those listed'),
            figure('Left over', amount(totals.left), 'blocked, or fit no window')),
    calendar ? calendarCard(context, calendar) :
               problem === null &&
            h('div.card',
              empty(
                  'There is no calendar',
                  upgrades.autonomy === 'off' ?
                      'Upgrades are off for this cluster.' :
                      'It needs an [upgrade] table in the configuration, and a first look at the cluster.')),
    calendar && calendar.blockers.length > 0 &&
        card('Blockers', null, blockerList('calendar', calendar.blockers)),
    visits.length > 0 &&
        card('Visits', h('span.muted', capital(upgrades.done)), visitTable('visits', visits)),
  ];
}

export function upgradesPage(context: ClusterContext): Child {
  const {name, autonomy: levels} = context.cluster;
  const answer = watch<Upgrades>(path`clusters/${name}/upgrades`);
  const plan = answer.data?.plan ?? null;
  return [
    heading(
        'Upgrades', 'Each host is drained, upgraded, checked and restored within a maintenance window.',
        autonomy('Upgrades', levels.upgrades),
        plan !== null && buttonLink(planAddress(plan, name), 'Review the open plan')),
    loaded(answer, upgrades => campaign(context, upgrades)),
  ];
}
