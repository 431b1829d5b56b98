// Lines over time, with one tooltip that ranks every series at the moment pointed at.

import {Chart, ChartDataset, ChartOptions, ScatterDataPoint} from 'chart.js';

import {Unit} from '../lib/units';

import {ChartSpec, mountChart, Series} from './chart';
import {Legend} from './legend';
import {axisTitle, momentText, TimeSpan, timeTicks} from './time_axis';

const PIXELS_PER_TICK = 68;

export interface TimeSeries extends Series {
  /** Shades what lies below, for a bound that the other series stay above. */
  floor?: boolean;
}

export interface TimeChartSpec extends ChartSpec {
  series: TimeSeries[];
  span: TimeSpan;
  /** One for each value of a series. */
  times: number[];
  unit: Unit;
  fromZero?: boolean;
}

function dataset(
    series: TimeSeries, times: number[], legend: Legend): ChartDataset<'line', ScatterDataPoint[]> {
  const values = series.values;
  // A value between two gaps joins no line, so it needs a dot to be seen.
  const isAlone = (index: number): boolean => (values[index - 1] ?? values[index + 1] ?? null) === null;
  return {
    label: series.label,
    data: times.map((time, index) => ({x: time, y: values[index] ?? NaN})),
    borderColor: legend.colour(series),
    backgroundColor: legend.colour(series, series.floor ? 0.18 : 1),
    pointBackgroundColor: legend.colour(series),
    borderWidth: series.floor ? 1 : 1.75,
    borderDash: series.style.dashed ? [6, 3] : [],
    borderJoinStyle: 'round',
    fill: series.floor ? 'start' : false,
    pointRadius: times.map((_, index) => isAlone(index) ? 2.5 : 0),
    pointHoverRadius: 3.5,
  };
}

function options({span, unit, fromZero}: TimeChartSpec): ChartOptions<'line'> {
  let labels: string[] = [];
  return {
    interaction: {mode: 'index', intersect: false},
    scales: {
      x: {
        type: 'linear',
        min: span.begin,
        max: span.finish,
        title: {display: true, text: axisTitle(span)},
        grid: {drawOnChartArea: false},
        afterBuildTicks: axis => {
          const ticks = timeTicks(span, Math.floor(axis.chart.width / PIXELS_PER_TICK));
          labels = ticks.map(tick => tick.label);
          axis.ticks = ticks;
        },
        ticks: {autoSkip: false, maxRotation: 0, callback: (_, index) => labels[index]},
      },
      y: {
        beginAtZero: fromZero ?? false,
        grid: {drawBorder: false},
        // Chart.js pads a flat line on both sides, past what the quantity can be.
        afterDataLimits: axis => {
          axis.max = Math.min(axis.max, unit.ceiling ?? Infinity);
        },
        ticks: {maxTicksLimit: 7, callback: value => unit.brief(Number(value))},
      },
    },
    plugins: {
      tooltip: {
        position: 'nearest',
        caretPadding: 12,
        itemSort: (left, right) => right.parsed.y - left.parsed.y,
        callbacks: {
          title: ([first]) => first === undefined ? '' : momentText(span, first.parsed.x),
          label: item => `${unit.exact(item.parsed.y)}  ${item.dataset.label}`,
        },
      },
    },
  };
}

export function drawTimeChart(frame: HTMLElement, spec: TimeChartSpec): () => void {
  return mountChart(frame, spec, (canvas, shown) => {
    const datasets = shown.map(series => dataset(series, spec.times, spec.legend));
    return new Chart(canvas, {type: 'line', data: {datasets}, options: options(spec)});
  });
}
