// Horizontal bars in groups, each labelled with its value. They stay readable on a narrow screen.

import {Chart, ChartOptions, Plugin} from 'chart.js';

import {themeColour} from '../lib/theme';
import {Unit} from '../lib/units';

import {ChartSpec, hasValues, mountChart, Series} from './chart';

const BAR_PIXELS = 16;
const GROUP_GAP_PIXELS = 16;
const AXIS_PIXELS = 32;
const LABEL_PIXELS = 48;

export interface BarChartSpec extends ChartSpec {
  /** One for each value of a series. */
  groups: string[];
  unit: Unit;
}

function barLabel(value: number, unit: Unit): string {
  const roundsToZero = value !== 0 && unit.brief(value) === unit.brief(0);
  return roundsToZero ? unit.exact(value) : unit.brief(value);
}

// The labels also tell a zero from a value that is not known, which has none.
function valueLabels(shown: Series[], unit: Unit): Plugin<'bar'> {
  return {
    id: 'valueLabels',
    afterDatasetsDraw: chart => {
      const pen = chart.ctx;
      pen.save();
      pen.font = `11px ${Chart.defaults.font.family}`;
      pen.fillStyle = themeColour('--text');
      pen.textBaseline = 'middle';
      shown.forEach((series, seriesIndex) => {
        chart.getDatasetMeta(seriesIndex).data.forEach((bar, index) => {
          const value = series.values[index] ?? null;
          if (value !== null) pen.fillText(barLabel(value, unit), bar.x + 5, bar.y + 1);
        });
      });
      pen.restore();
    },
  };
}

function options(unit: Unit): ChartOptions<'bar'> {
  return {
    indexAxis: 'y',
    interaction: {mode: 'index', axis: 'y', intersect: false},
    layout: {padding: {right: LABEL_PIXELS}},
    scales: {
      x: {
        max: unit.ceiling,
        grid: {drawBorder: false},
        ticks: {maxTicksLimit: 6, maxRotation: 0, callback: value => unit.brief(Number(value))},
      },
      y: {grid: {display: false}, ticks: {autoSkip: false, color: themeColour('--text')}},
    },
    plugins: {
      tooltip: {
        filter: item => item.raw !== null,
        callbacks: {label: item => `${unit.exact(item.parsed.x)}  ${item.dataset.label}`},
      },
    },
  };
}

export function drawBarChart(frame: HTMLElement, spec: BarChartSpec): () => void {
  const bars = spec.series.filter(hasValues).length;
  if (bars > 0) {
    frame.style.height = `${spec.groups.length * (bars * BAR_PIXELS + GROUP_GAP_PIXELS) + AXIS_PIXELS}px`;
  }
  return mountChart(frame, spec, (canvas, shown) => {
    const datasets = shown.map(series => ({
                                 label: series.label,
                                 data: series.values,
                                 backgroundColor: spec.legend.colour(series),
                                 skipNull: true,
                                 borderRadius: 2,
                                 barPercentage: 0.85,
                                 maxBarThickness: BAR_PIXELS,
                               }));
    return new Chart(canvas, {
      type: 'bar',
      data: {labels: spec.groups, datasets},
      options: options(spec.unit),
      plugins: [valueLabels(shown, spec.unit)],
    });
  });
}
