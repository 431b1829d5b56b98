// The reports' time chart, kept up to date in a page that changes.

import {hasValues} from '../../charts/chart';
import {Legend} from '../../charts/legend';
import {drawTimeChart, TimeSeries} from '../../charts/time_chart';
import {element} from '../../lib/dom';
import {Unit} from '../../lib/units';
import {theme} from '../core/theme';
import {h, View} from '../core/view';
import {seconds} from '../core/words';

export interface Line<Point> extends Omit<TimeSeries, 'values'> {
  value(point: Point): number|null|undefined;
}

interface Drawn {
  frame: HTMLElement;
  labels: string;
  legend: Legend;
  content?: string;
  release?: () => void;
}

const drawn = new WeakMap<HTMLElement, Drawn>();

function release(holder: HTMLElement): void {
  drawn.get(holder)?.release?.();
  drawn.delete(holder);
}

/** The legend outlives the data, so that a hidden line stays hidden. */
function prepared(holder: HTMLElement, title: string, series: TimeSeries[]): Drawn {
  const entries = [...new Map(series.filter(hasValues).map(each => [each.label, each])).values()];
  const labels = JSON.stringify(entries.map(entry => entry.label));
  const present = drawn.get(holder);
  if (present?.labels === labels) return present;
  release(holder);
  const buttons = element('div', 'legend');
  const frame = element('div', 'chart');
  frame.setAttribute('role', 'img');
  frame.setAttribute('aria-label', `Chart: ${title}`);
  holder.replaceChildren(buttons, frame);
  const made = {frame, labels, legend: new Legend(buttons, entries)};
  drawn.set(holder, made);
  return made;
}

export function timeChart<Point extends {time: string}>(
    title: string, all: Point[], unit: Unit, lines: Array<Line<Point>>): View {
  const update = (holder: HTMLElement): void => {
    const first = all.findIndex(point => lines.some(line => typeof line.value(point) === 'number'));
    const points = all.slice(Math.max(first, 0));
    const times = points.map(point => seconds(point.time));
    const series = lines.map(line => ({...line, values: points.map(point => line.value(point) ?? null)}));
    const chart = prepared(holder, title, series);
    const content = JSON.stringify([theme(), times, series]);
    // Drawing would take away the tooltip that is being read.
    const beingRead =
        chart.content !== undefined && matchMedia('(hover: hover)').matches && chart.frame.matches(':hover');
    if (content === chart.content || beingRead) return;
    chart.release?.();
    chart.content = content;
    chart.release = drawTimeChart(chart.frame, {
      series,
      times,
      span: {begin: times[0] ?? 0, finish: times[times.length - 1] ?? 0, dated: true},
      unit,
      fromZero: true,
      legend: chart.legend,
      emptyText: 'Nothing has been recorded for this time yet.',
    });
  };
  return h('div.plot', {key: title, island: {update, release}});
}
