// Paints the cells of a heat map, in the --heat colours of styles/theme.css.

import {themeColour} from '../lib/theme';

const LOAD_SHADES = 50;
// Trouble that took a small part of a cell's time still gets this much of its height, so that it is seen.
const LEAST_TROUBLE_SHARE = 0.34;
// In a low row of many hosts, one that is on would otherwise fade to nothing.
const LEAST_FILLED_PIXELS = 2;
const LEAST_PIXELS_FOR_GAPS = 8;

/** `load` is a share of the cpus that were on. The others are shares of the row's host-time. */
export interface HeatCell {
  on: number;
  load: number;
  overloaded: number;
  failed: number;
}

export interface HeatRow {
  label: string;
  cells: HeatCell[];
}

function channels(property: string): number[] {
  const colour = themeColour(property);
  return [1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16));
}

function loadShades(): string[] {
  const [idle, full] = [channels('--heat-idle'), channels('--heat-full')];
  return Array.from({length: LOAD_SHADES + 1}, (_, shade) => {
    const mixed =
        idle.map((from, at) => Math.round(from + ((full[at] ?? from) - from) * shade / LOAD_SHADES));
    return `rgb(${mixed.join()})`;
  });
}

/** A cell fills from the bottom by the share of its time on. Overload covers its bottom, failure its top. */
export function paintCells(canvas: HTMLCanvasElement, rows: HeatRow[]): void {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = canvas.getContext('2d');
  if (pen === null) return;
  const shades = loadShades();
  const rowHeight = canvas.height / rows.length;
  const height = rowHeight - (rowHeight >= LEAST_PIXELS_FOR_GAPS * devicePixelRatio ? 1 : 0);

  // Layer by layer, so that on a narrow screen a calm neighbour cannot paint over trouble.
  const layer =
      (share: (cell: HeatCell) => number, colour: (cell: HeatCell) => string, fromTop = false): void => {
        rows.forEach(({cells}, row) => cells.forEach((cell, column) => {
          if (share(cell) === 0) return;
          const filled = Math.max(share(cell) * height, LEAST_FILLED_PIXELS * devicePixelRatio);
          const left = Math.floor(column * canvas.width / cells.length);
          const right = Math.floor((column + 1) * canvas.width / cells.length);
          pen.fillStyle = colour(cell);
          pen.fillRect(
              left, row * rowHeight + (fromTop ? 0 : height - filled), Math.max(right - left, 1), filled);
        }));
      };
  const trouble = (share: number): number => share > 0 ? Math.max(share, LEAST_TROUBLE_SHARE) : 0;
  const plain = (property: string): (() => string) => {
    const colour = themeColour(property);
    return () => colour;
  };
  layer(() => 1, plain('--heat-off'));
  layer(cell => cell.on, cell => shades[Math.round(Math.min(cell.load, 1) * LOAD_SHADES)] ?? '');
  layer(cell => trouble(cell.overloaded), plain('--heat-overloaded'));
  layer(cell => trouble(cell.failed), plain('--heat-failed'), true);
}
