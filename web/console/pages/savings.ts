// What switching hosts off has saved, and how that is reckoned.

import {seriesStyle} from '../../lib/theme';
import {COUNT, WATTS} from '../../lib/units';
import {path} from '../api/client';
import {ClusterSeries, Savings} from '../api/learning';
import {SELDOM, watch} from '../api/watch';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {amount, count, day, money, percent} from '../core/words';
import {bar, card, empty, figure, figures, loaded} from '../parts/blocks';
import {timeChart} from '../parts/chart';
import {autonomy, heading} from '../parts/heading';
import {shortened, table} from '../parts/table';

const PRICE_DIGITS = 4;

function totals({total, hosts_off, days, price_per_kwh, currency}: Savings): View {
  const estimated = total.estimated_kwh > 0 && total.kwh > 0 &&
      `${percent(Math.min(total.estimated_kwh / total.kwh, 1))} rests on estimated curves`;
  return figures(
      figure('Hosts off now', amount(hosts_off), 'switched off by Berth'),
      figure('Host-hours', amount(total.host_hours), `over ${count(days.length, 'day')}`),
      figure('Energy', `${amount(total.kwh)} kWh`, estimated),
      figure(
          'Money', money(total.money, currency),
          price_per_kwh === null ? 'no price is configured' :
                                   `at ${money(price_per_kwh, currency, PRICE_DIGITS)} a kWh`));
}

function dayTable({days, currency}: Savings): Child {
  if (days.length === 0) return empty('Nothing is recorded yet');
  const most = Math.max(...days.map(each => each.kwh));
  return shortened(
      'days', [...days].reverse(), 14,
      shown => table('Savings by day', shown, each => each.day, [
        {title: 'Day (UTC)', cell: each => day(each.day)},
        {
          title: 'kWh',
          cell: each => h('span.share', bar(each.kwh > 0 ? each.kwh / most : 0), amount(each.kwh))
        },
        {title: 'Host-hours', cell: each => amount(each.host_hours), kind: 'number'},
        {title: 'Money', cell: each => money(each.money, currency), kind: 'number'},
      ]));
}

function lastWeek(name: string): View {
  const series = watch<ClusterSeries>(path`clusters/${name}/series?span=7d`, SELDOM);
  return h(
      'div.pair',
      card(
          'Hosts, in the last week', null,
          loaded(
              series,
              ({points}) => timeChart(
                  'Hosts on and off', points, COUNT,
                  [
                    {label: 'On', style: seriesStyle(0), value: point => point.hosts_on},
                    {label: 'Off', style: seriesStyle(2), floor: true, value: point => point.hosts_off},
                  ]))),
      card(
          'Power, in the last week', null,
          loaded(
              series,
              ({points}) => timeChart('Power drawn', points, WATTS, [
                {label: 'By the hosts’ power curves', style: seriesStyle(1), value: point => point.watts},
              ]))));
}

export function savingsPage({cluster, status}: ClusterContext): Child {
  const answer = watch<Savings>(path`clusters/${cluster.name}/savings`, SELDOM);
  const week = lastWeek(cluster.name);
  return [
    heading(
        'Savings', `What switching hosts off has saved${status.demo ? ', in simulation' : ''}.`,
        autonomy('Power', cluster.autonomy.power)),
    loaded(
        answer,
        savings => {
          const uncounted = savings.total.host_hours_without_curve;
          return [
            totals(savings), week,
            h('div.pair', card('By day', null, dayTable(savings)),
              card(
                  'Method', null, h('p', savings.method),
                  uncounted > 0 &&
                      h('p',
                        `No energy is claimed for ${
                            amount(uncounted)} host-hours of hosts without a power curve.`)))
          ];
        }),
  ];
}
