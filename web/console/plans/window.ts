// One maintenance window, with each host's turn drawn along it; and the visits that were made.

import {PlannedVisit, UpgradeWindow, Visit} from '../api/upgrades';
import {Child, h, View} from '../core/view';
import {capital, clock, count, duration, moment, person, seconds} from '../core/words';
import {badge, hostLink, notice, stateBadge} from '../parts/blocks';
import {shortened, table} from '../parts/table';

const SHOWN_AT_FIRST = 15;
const PHASES = {
  drain: 'Drain or switch on',
  work: 'Upgrade',
  finish: 'Check and restore',
  margin: 'At the latest'
};

function upgradeNames({upgrades}: Visit|PlannedVisit): string {
  return upgrades.map(({type, version}) => `${type} ${version}`).join(', ');
}

function track(visit: PlannedVisit, {begin, end}: UpgradeWindow): View {
  const lengths = {
    drain: visit.drain_s,
    work: visit.work_s,
    finish: visit.finish_s,
    margin: seconds(visit.latest_end) - seconds(visit.end)
  };
  const width = (length: number): string => `${100 * length / (seconds(end) - seconds(begin))}%`;
  const phases = (Object.keys(PHASES) as Array<keyof typeof PHASES>)
                     .map(phase => h(`i.${phase}`, {
                            attributes: {title: `${PHASES[phase]}: ${duration(lengths[phase])}`},
                            style: {width: width(lengths[phase])}
                          }));
  return h(
      'span.track', {attributes: {'aria-hidden': true}},
      h('i', {style: {width: width(seconds(visit.start) - seconds(begin))}}), phases);
}

export function windowDetail(window: UpgradeWindow, zone: string): Child {
  const outages = window.visits.flatMap(visit => visit.outages);
  const caveats = new Set(
      window.visits.flatMap(visit => visit.upgrades)
          .flatMap(({type, caveat}) => caveat ? [`The time for ${type} is uncertain: ${caveat}.`] : []));
  const work = (visit: PlannedVisit): Child =>
      [upgradeNames(visit),
       h('p.muted',
         [
           visit.asleep ? 'switched on for it' : count(visit.migrations.length, 'migration'),
           visit.reboots && 'reboots'
         ].filter(Boolean)
             .join(', ')),
  ];
  return [
    outages.length > 0 &&
        notice(
            'warning', h('strong', `${count(outages.length, 'VM')} will be down: `),
            outages.map(({vm, downtime_s}) => `${vm} for ${duration(downtime_s)}`).join(', ')),
    shortened(
        `window ${window.begin}`, window.visits, SHOWN_AT_FIRST,
        shown => table(
            'Planned visits', shown, visit => visit.host,
            [
              {
                title: 'Host',
                cell: visit => [hostLink(visit.host), ' ', visit.canary && badge('Canary', 'info')]
              },
              {title: 'Upgrades', cell: work, kind: 'prose'},
              {title: 'Expected', cell: visit => `${clock(visit.start, zone)}–${clock(visit.end, zone)}`},
              {
                title:
                    h('span.ends', h('span', clock(window.begin, zone)), h('span', clock(window.end, zone))),
                cell: visit => track(visit, window)
              },
            ])),
    h('p.key', {attributes: {'aria-hidden': true}},
      Object.entries(PHASES).map(([phase, name]) => h('span', h(`i.${phase}`), name))),
    [...caveats].map(caveat => h('p.aside', caveat)),
  ];
}

function visitState({outcome, stage, in_repair}: Visit): View {
  if (in_repair) return badge('In repair', 'critical');
  return outcome === 'open' ? badge(capital(stage), 'info') : stateBadge(outcome);
}

/** The newest first. */
export function visitTable(name: string, visits: Visit[]): Child {
  return shortened(
      name, [...visits].reverse(), SHOWN_AT_FIRST,
      shown => table('Visits', shown, visit => visit.visit, [
        {title: 'Begun (UTC)', cell: visit => moment(visit.started)},
        {title: 'Host', cell: visit => hostLink(visit.host)},
        {
          title: 'Upgrades',
          cell: visit => [upgradeNames(visit), visit.detail && h('p.muted', visit.detail)],
          kind: 'prose'
        },
        {title: 'Approved by', cell: visit => person(visit.by)},
        {
          title: 'Took',
          cell: ({started, ended}) => duration(ended === null ? null : seconds(ended) - seconds(started)),
          kind: 'number'
        },
        {title: 'State', cell: visitState},
      ]));
}
