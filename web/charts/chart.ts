// What all charts share: the parts of Chart.js in use, the theme, and the empty state.

import {BarController, BarElement, CategoryScale, Chart, Filler, LinearScale, LineController, LineElement, PointElement, Tooltip} from 'chart.js';

import {element} from '../lib/dom';
import {onThemeChange, SeriesStyle, themeColour} from '../lib/theme';

import {Legend} from './legend';

Chart.register(
    BarController, BarElement, CategoryScale, Filler, LinearScale, LineController, LineElement, PointElement,
    Tooltip);

/** Null is a value that is not known, and is drawn as a gap. */
export type Values = Array<number|null>;

export interface Series {
  label: string;
  style: SeriesStyle;
  values: Values;
}

export interface ChartSpec {
  series: Series[];
  /** Shown instead of the chart when no value is known. */
  emptyText: string;
  /** Hides and highlights series, by label. Several charts may share one. */
  legend: Legend;
}

export function hasValues(series: Series): boolean {
  return series.values.some(value => value !== null);
}

function applyTheme(): void {
  const defaults = Chart.defaults;
  defaults.animation = false;
  defaults.maintainAspectRatio = false;
  defaults.color = themeColour('--muted');
  defaults.borderColor = themeColour('--grid');
  defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(defaults.plugins.tooltip, {
    backgroundColor: themeColour('--surface', 0.96),
    titleColor: themeColour('--text'),
    bodyColor: themeColour('--text'),
    borderColor: themeColour('--reference'),
    multiKeyBackground: themeColour('--surface'),
    borderWidth: 1,
    boxPadding: 4,
    padding: 10,
  });
}

/**
 * Fills `frame` with what `draw` makes, and draws it afresh when the theme or the legend changes.
 * Returns what releases the chart, for a page that outlives it.
 */
export function mountChart(
    frame: HTMLElement, spec: ChartSpec, draw: (canvas: HTMLCanvasElement, shown: Series[]) => {
      destroy(): void
    }): () => void {
  const known = spec.series.filter(hasValues);
  frame.classList.toggle('empty', known.length === 0);
  if (known.length === 0) {
    frame.replaceChildren(spec.emptyText);
    return () => frame.replaceChildren();
  }
  const canvas = element('canvas', '');
  frame.replaceChildren(canvas);
  let chart: {destroy(): void}|undefined;
  const redraw = (): void => {
    chart?.destroy();
    applyTheme();
    chart = draw(canvas, known.filter(series => spec.legend.shows(series.label)));
  };
  redraw();
  const stops = [onThemeChange(redraw), spec.legend.onChange(redraw)];
  return () => {
    for (const stop of stops) stop();
    chart?.destroy();
  };
}
