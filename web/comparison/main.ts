// Draws the charts of the page that src/report/comparison/comparison_html.cpp writes. That leaves out the
// ones that a trace has nothing for.

import {drawBarChart} from '../charts/bar_chart';
import {hasValues, Series, Values} from '../charts/chart';
import {drawHeatKey, drawHeatMap} from '../charts/heat_map';
import {Legend, swatch} from '../charts/legend';
import {TimeSpan} from '../charts/time_axis';
import {drawTimeChart, TimeChartSpec, TimeSeries} from '../charts/time_chart';
import {byId, pageData} from '../lib/dom';
import {REFERENCE_STYLE, seriesStyle} from '../lib/theme';
import {COUNT, LOAD, SHARE, SMALL_COUNT, WATTS} from '../lib/units';

import {Comparison, Run} from './data';
import {heatRows} from './heat_cells';

function pageHas(id: string): boolean {
  return document.getElementById(id) !== null;
}

function spanOf(trace: Comparison['trace']): TimeSpan {
  return {begin: trace.begin_s, finish: trace.finish_s, dated: trace.dated};
}

function seriesOfRuns(runs: Run[], read: (run: Run) => Values): Series[] {
  return runs.map((run, index) => ({label: run.label, style: seriesStyle(index), values: read(run)}));
}

// A bar has no dashes, so neither should its key.
function undashed(series: Series): Series {
  return {...series, style: {...series.style, dashed: false}};
}

function difference(values: Values, subtracted: Values): Values {
  return values.map((value, index) => {
    const other = subtracted[index] ?? null;
    return value === null || other === null ? null : value - other;
  });
}

// A run that rejected VMs starts hidden, since its lines tend to squash those worth comparing.
function outOfContention(runs: Run[]): string[] {
  const labels = runs.filter(run => run.rejected > run.oversized).map(run => run.label);
  return labels.length < runs.length ? labels : [];
}

type SharedSpec = Omit<TimeChartSpec, 'series'>;

function drawPower(runs: Run[], shared: SharedSpec): void {
  drawTimeChart(
      byId('hosts-on-chart'), {...shared, series: seriesOfRuns(runs, run => run.timeline.hosts_on ?? [])});
  drawTimeChart(byId('power-chart'), {
    ...shared,
    series: seriesOfRuns(runs, run => run.timeline.watts ?? []),
    unit: WATTS,
  });
}

function drawLoad(runs: Run[], shared: SharedSpec): void {
  drawTimeChart(byId('load-chart'), {
    ...shared,
    series: seriesOfRuns(runs, run => run.timeline.load_share ?? []),
    unit: LOAD,
  });
  const overloaded = seriesOfRuns(runs, run => run.timeline.overloaded_hosts ?? []);
  drawTimeChart(byId('overload-chart'), {
    ...shared,
    series: overloaded.some(series => series.values.some(Boolean)) ? overloaded : [],
    unit: SMALL_COUNT,
    emptyText: 'No host was overloaded.',
  });
}

function drawTimelines({trace, runs, lower_bound}: Comparison): void {
  const bound:
      TimeSeries = {label: 'lower bound', style: REFERENCE_STYLE, values: lower_bound.timeline, floor: true};
  const hosts = seriesOfRuns(runs, run => run.timeline.hosts_in_use);
  if (pageHas('hosts-chart')) hosts.push(bound);
  const shared = {
    span: spanOf(trace),
    times: runs[0]?.timeline.time_s ?? [],
    legend: new Legend(byId('timeline-legend'), hosts.filter(hasValues), outOfContention(runs)),
    emptyText: 'No VM ran for any time, so there is nothing to draw.',
    unit: COUNT,
  };
  if (pageHas('power-chart')) drawPower(runs, {...shared, fromZero: true});
  if (pageHas('load-chart')) drawLoad(runs, {...shared, fromZero: true});
  if (pageHas('upgrades-chart')) {
    const series = seriesOfRuns(runs, run => run.timeline.upgrades_completed ?? []);
    drawTimeChart(byId('upgrades-chart'), {...shared, series, fromZero: true});
  }
  if (!pageHas('hosts-chart')) return;
  drawTimeChart(byId('hosts-chart'), {...shared, series: hosts});
  drawTimeChart(byId('excess-chart'), {
    ...shared,
    series: seriesOfRuns(runs, run => difference(run.timeline.hosts_in_use, bound.values)),
    fromZero: true,
  });
  drawTimeChart(byId('density-chart'), {
    ...shared,
    series: seriesOfRuns(runs, run => run.timeline.packing_density),
    // Overcommit takes it past the whole.
    unit: runs.some(run => run.timeline.packing_density.some(share => (share ?? 0) > 1)) ? LOAD : SHARE,
  });
  if (!pageHas('debt-chart')) return;
  drawTimeChart(byId('debt-chart'), {
    ...shared,
    series: seriesOfRuns(runs, run => run.long_lived_density === null ? [] : run.timeline.debt_hosts),
    fromZero: true,
    emptyText:
        'No VM proves long-lived in this trace, so there is no debt to measure. Shorter --class-edges may help.',
  });
}

function drawHeatMaps({trace, runs}: Comparison): void {
  drawHeatKey(byId('heat-key'));
  runs.forEach(({label, timeline, heat_map}, index) => {
    if (heat_map === undefined) return;
    drawHeatMap(byId(`heat-map-${index}`), {
      description: `The load of each host over time under ${label}`,
      rows: heatRows(heat_map),
      span: spanOf(trace),
      times: timeline.time_s,
    });
  });
}

function drawLifetimes({trace: {lifetimes}}: Comparison): void {
  const series: Series[] = [
    {label: 'Requests', style: seriesStyle(0), values: lifetimes.map(band => band.request_share)},
    {label: 'Core-hours', style: seriesStyle(4), values: lifetimes.map(band => band.core_hour_share)},
  ];
  drawBarChart(byId('lifetimes-chart'), {
    series,
    groups: lifetimes.map(band => band.label),
    unit: SHARE,
    legend: new Legend(byId('lifetimes-legend'), series.filter(hasValues)),
    emptyText: 'The trace has no VMs.',
  });
}

function drawPredictions({runs}: Comparison): void {
  const measures = [
    ['Initial accuracy', 'initial_accuracy'],
    ['Initial recall', 'initial_long_lived_recall'],
    ['Initial precision', 'initial_long_lived_precision'],
    ['Remaining accuracy', 'remaining_accuracy'],
    ['Remaining recall', 'remaining_long_lived_recall'],
    ['Remaining precision', 'remaining_long_lived_precision'],
  ] as const;
  const known = measures.filter(([, key]) => runs.some(run => run[key] !== null));
  const series = seriesOfRuns(runs, run => known.map(([, key]) => run[key])).map(undashed);
  drawBarChart(byId('predictions-chart'), {
    series,
    groups: known.map(([label]) => label),
    unit: SHARE,
    legend: new Legend(byId('predictions-legend'), series.filter(hasValues)),
    emptyText: 'Nothing to score: no policy predicted a lifetime whose outcome the trace shows.',
  });
}

function keyTableRows({runs}: Comparison): void {
  byId('policies').querySelectorAll('tbody th').forEach((heading, index) => {
    heading.prepend(swatch(index < runs.length ? seriesStyle(index) : REFERENCE_STYLE));
  });
}

const comparison = pageData<Comparison>();
keyTableRows(comparison);
drawTimelines(comparison);
if (pageHas('heat-maps')) drawHeatMaps(comparison);
if (pageHas('lifetimes')) drawLifetimes(comparison);
if (pageHas('predictions')) drawPredictions(comparison);
