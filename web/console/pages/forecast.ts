// Forecasts against what happened, the cluster's past, and how long its VMs should last.

import {REFERENCE_STYLE, seriesStyle} from '../../lib/theme';
import {COUNT} from '../../lib/units';
import {path} from '../api/client';
import {ClusterSeries, Forecast, Predictions} from '../api/learning';
import {SELDOM, watch} from '../api/watch';
import {choice, vmAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, amount, count, duration, moment, percent, quantity} from '../core/words';
import {remainingLife} from '../panels/vm';
import {card, empty, figure, figures, hostLink, link, loaded, notice, switcher} from '../parts/blocks';
import {timeChart} from '../parts/chart';
import {heading} from '../parts/heading';
import {pageOffset, pager, table} from '../parts/table';

const SPANS = {
  '1d': 'Day',
  '3d': '3 days',
  '7d': 'Week',
  '30d': '30 days'
};
const LEADS = {
  '1h': '1 h before',
  '6h': '6 h',
  '24h': '24 h'
};
const PAGE_SIZE = 10;

function forecastFigures({accuracy, ahead, band_share, cpus_on}: Forecast): View {
  const [peak] = [...ahead].sort((a, b) => (b.median ?? 0) - (a.median ?? 0));
  return figures(
      figure(
          'Expected peak', quantity(peak?.median, 'cpus'),
          peak && `${moment(peak.time)} UTC; ${amount(cpus_on)} are on now`),
      figure(
          'Mean error', quantity(accuracy?.error, 'cpus'),
          accuracy &&
              `${percent(accuracy.error_share)} of the load, over ${count(accuracy.outcomes, 'outcome')}`),
      figure(
          'Error without a forecast', quantity(accuracy?.no_change_error, 'cpus'), 'by expecting no change'),
      figure('Outcomes within the band', percent(accuracy?.band_held), `${percent(band_share)} intended`));
}

function forecastChart({past, ahead, band_share, lead_s}: Forecast): View {
  const band = {label: `${percent(band_share)} band`, style: seriesStyle(4)};
  const future = new Set(ahead);
  const after = past[past.length - 1]?.time ?? '';
  return timeChart(
      'Peak cpus in use, and their forecast', [...past, ...ahead.filter(point => point.time > after)], COUNT,
      [
        {label: 'What happened', style: seriesStyle(0), value: point => point.actual},
        {
          label: `Forecast ${duration(lead_s)} before`,
          style: {...seriesStyle(1), dashed: true},
          value: point => future.has(point) ? null : point.median
        },
        {
          label: 'Latest forecast',
          style: seriesStyle(1),
          value: point => future.has(point) ? point.median : null
        },
        {...band, value: point => point.upper},
        {...band, value: point => point.lower},
      ]);
}

function pastCards(name: string, span: string): View {
  const series = watch<ClusterSeries>(path`clusters/${name}/series?span=${span}`, SELDOM);
  const capacity = {label: 'Of the hosts that are on', style: {...REFERENCE_STYLE, dashed: true}};
  return h(
      'div.pair',
      card(
          'CPUs', null,
          loaded(
              series,
              ({points}) => timeChart(
                  'CPUs in use and on', points, COUNT,
                  [
                    {label: 'In use', style: seriesStyle(0), value: point => point.cpus_used},
                    {...capacity, value: point => point.cpus_on},
                  ]))),
      card(
          'Memory, in GiB', null,
          loaded(
              series,
              ({points}) => timeChart('Memory allocated, in use and on', points, COUNT, [
                {label: 'In use', style: seriesStyle(0), value: point => point.memory_used_gib},
                {label: 'Allocated', style: seriesStyle(2), value: point => point.memory_allocated_gib},
                {...capacity, value: point => point.memory_on_gib},
              ]))));
}

function livesCard(name: string): View {
  const answer = watch<Predictions>(
      path`clusters/${name}/predictions?offset=${pageOffset(PAGE_SIZE)}&limit=${PAGE_SIZE}`, SELDOM);
  return card(
      'VMs expected to end soonest', answer.data && pager(answer.data.matching, PAGE_SIZE),
      loaded(answer, ({vms, note}) => {
        if (vms.length === 0) return empty('No predictions', note);
        return table('Predicted lives', vms, vm => vm.id, [
          {title: 'VM', cell: vm => link(vmAddress(vm.id, vm.host), vm.name)},
          {title: 'Host', cell: vm => hostLink(vm.host)},
          {title: 'Tenant', cell: vm => vm.tenant},
          {title: 'Age', cell: vm => duration(vm.age_s), kind: 'number'},
          {title: 'Time left', cell: remainingLife, kind: 'number'},
          {title: 'Outlasts an hour', cell: vm => percent(vm.outlasts_hour), kind: 'number'},
          {title: 'A day', cell: vm => percent(vm.outlasts_day), kind: 'number'},
          {title: 'A week', cell: vm => percent(vm.outlasts_week), kind: 'number'},
        ]);
      }));
}

export function forecastPage({cluster: {name}, status}: ClusterContext): Child {
  const span = choice('span', Object.keys(SPANS), '3d');
  const lead = choice('lead', Object.keys(LEADS), '1h');
  const answer = watch<Forecast>(path`clusters/${name}/forecast?span=${span}&lead=${lead}`, SELDOM);
  const {issued, model} = answer.data ?? {};
  return [
    heading(
        'Forecast',
        issued ? `Issued ${ago(issued, status.time)} by the model ${model}.` :
                 'The load that Berth expects, and how its earlier forecasts fared.',
        switcher('How far back', 'span', span, SPANS)),
    answer.data && forecastFigures(answer.data),
    card(
        'Peak cpus in use',
        switcher('How long before each outcome the forecast was issued', 'lead', lead, LEADS),
        loaded(
            answer, forecast => [forecast.note && notice('info', forecast.note), forecastChart(forecast)])),
    pastCards(name, span),
    livesCard(name),
  ];
}
