// Draws the charts of the page that src/report/scale_report.cpp writes.

import {hasValues, Values} from '../charts/chart';
import {Legend} from '../charts/legend';
import {drawTimeChart, TimeSeries} from '../charts/time_chart';
import {byId, pageData} from '../lib/dom';
import {seriesStyle} from '../lib/theme';
import {Unit} from '../lib/units';

/** Everything is in replicas. The forecast is the last run's. */
interface Stretch {
  times_s: number[];
  load: Values;
  forecast: Values;
  runs: Array<{policy: string, replicas: Values}>;
}

interface ScalePage {
  dated: boolean;
  whole: Stretch;
  close: Stretch;
}

const HEADROOM = 1.1;

const REPLICAS: Unit = {
  brief: value => value.toLocaleString('en-US'),
  exact: value => value.toLocaleString('en-US', {maximumFractionDigits: 1}),
};

/** A forecast's rare leap must not flatten the other lines. */
function ceilingOf(stretch: Stretch): number {
  const values = [stretch.load, ...stretch.runs.map(run => run.replicas)].flat();
  return HEADROOM * Math.max(...values.map(value => value ?? 0));
}

function draw(name: string, stretch: Stretch, dated: boolean): void {
  // The run of most interest comes first, and so is drawn on top.
  const runs = [...stretch.runs].reverse();
  const series: TimeSeries[] = [
    ...runs.map((run, index) => ({label: run.policy, style: seriesStyle(index), values: run.replicas})),
    {
      label: `${runs[0]?.policy}'s forecast`,
      style: {...seriesStyle(3), dashed: true},
      values: stretch.forecast
    },
    {label: 'Load', style: seriesStyle(4), values: stretch.load, floor: true},
  ];
  const times = stretch.times_s;
  drawTimeChart(byId(`${name}-chart`), {
    series,
    times,
    span: {begin: times[0] ?? 0, finish: times[times.length - 1] ?? 0, dated},
    unit: {...REPLICAS, ceiling: ceilingOf(stretch)},
    fromZero: true,
    legend: new Legend(byId(`${name}-legend`), series.filter(hasValues)),
    emptyText: 'No row was replayed.',
  });
}

const page = pageData<ScalePage>();
draw('close', page.close, page.dated);
draw('whole', page.whole, page.dated);
