// Hosts over time, with a cell for each row and interval. Only the cells are painted; all text is text.

import {element} from '../lib/dom';
import {onThemeChange} from '../lib/theme';

import {HeatCell, HeatRow, paintCells} from './heat_paint';
import {axisTitle, momentText, TimeSpan, timeTicks} from './time_axis';

const USUAL_PIXELS = 360;
const MOST_ROW_PIXELS = 20;
const LABEL_PIXELS = 12;
const PIXELS_PER_TICK = 68;
const POINTER_GAP_PIXELS = 14;

export interface HeatMapSpec {
  /** For readers who cannot see it. */
  description: string;
  rows: HeatRow[];
  span: TimeSpan;
  /** The end of each interval. They are even. */
  times: number[];
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

// Rows too low for a line of text share one label, and the read-out names the rest.
function rowLabels(rows: HeatRow[], rowPixels: number): HTMLElement {
  const step = Math.ceil(LABEL_PIXELS / rowPixels);
  const labels = rows.filter((_, row) => row % step === 0).map(({label}, index) => {
    const line = element('div', '', label);
    line.title = label;
    line.style.height = `${Math.min(step, rows.length - index * step) * rowPixels}px`;
    line.style.lineHeight = `${rowPixels}px`;
    return line;
  });
  return element('div', 'heat-rows', ...labels);
}

function tickLabels(span: TimeSpan, pixels: number): HTMLElement[] {
  return timeTicks(span, Math.floor(pixels / PIXELS_PER_TICK)).map(({value, label}) => {
    const tick = element('span', '', label);
    tick.style.left = `${100 * (value - span.begin) / (span.finish - span.begin)}%`;
    return tick;
  });
}

function cellLines({on, load, overloaded, failed}: HeatCell): string[] {
  const lines = on > 0 ? [`Load about ${percent(load)}`] : [];
  if (on === 0 && failed === 0) lines.push('Off');
  if (on > 0 && on < 1) lines.push(`On for about ${percent(on)} of the host-time`);
  if (overloaded > 0) lines.push(`Overloaded for about ${percent(overloaded)} of the host-time`);
  if (failed > 0) lines.push(failed < 1 ? `Failed for about ${percent(failed)} of the host-time` : 'Failed');
  return lines;
}

function readOut(canvas: HTMLCanvasElement, {rows, span, times}: HeatMapSpec): HTMLElement {
  const box = element('div', 'heat-read-out');
  const hide = (): void => box.replaceChildren();
  const show = ({offsetX, offsetY}: PointerEvent): void => {
    const row = rows[Math.floor(offsetY / canvas.clientHeight * rows.length)];
    const column = Math.floor(offsetX / canvas.clientWidth * times.length);
    const [cell, time] = [row?.cells[column], times[column]];
    if (row === undefined || cell === undefined || time === undefined) return hide();
    box.replaceChildren(
        element('strong', '', row.label),
        ...[momentText(span, time), ...cellLines(cell)].map(line => element('div', '', line)));
    const left = Math.min(offsetX + POINTER_GAP_PIXELS, canvas.clientWidth - box.offsetWidth);
    box.style.transform = `translate(${left}px, ${offsetY + POINTER_GAP_PIXELS}px)`;
  };
  canvas.addEventListener('pointermove', show);
  canvas.addEventListener('pointerdown', show);
  // A finger leaves as soon as it is lifted, which is when its owner can read.
  canvas.addEventListener('pointerleave', ({pointerType}) => {
    if (pointerType !== 'touch') hide();
  });
  window.addEventListener('resize', hide);
  document.addEventListener('pointerdown', hide, {capture: true});
  return box;
}

export function drawHeatMap(frame: HTMLElement, spec: HeatMapSpec): void {
  const rowPixels = Math.min(Math.ceil(USUAL_PIXELS / spec.rows.length), MOST_ROW_PIXELS);
  const canvas = element('canvas', '');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', spec.description);
  canvas.style.height = `${rowPixels * spec.rows.length}px`;
  const ticks = element('div', 'heat-ticks');
  frame.className = 'heat-map';
  frame.replaceChildren(
      rowLabels(spec.rows, rowPixels),
      element(
          'div', 'heat-plot', canvas, ticks, element('div', 'heat-axis', axisTitle(spec.span)),
          readOut(canvas, spec)));

  const redraw = (): void => {
    paintCells(canvas, spec.rows);
    ticks.replaceChildren(...tickLabels(spec.span, canvas.clientWidth));
  };
  redraw();
  new ResizeObserver(redraw).observe(canvas);
  onThemeChange(redraw);
}

export function drawHeatKey(container: HTMLElement): void {
  const entry = (kind: string, label: string): HTMLElement =>
      element('span', 'heat-key', element('span', `heat-swatch ${kind}`), label);
  container.replaceChildren(
      element('span', 'heat-key', 'Load 0%', element('span', 'heat-swatch load'), '100%'),
      entry('overloaded', 'Overloaded'), entry('off', 'Off'), entry('failed', 'Failed'));
}
