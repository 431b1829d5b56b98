// Unpacks what src/report/comparison/heat_map.cpp packs.

import {HeatCell, HeatRow} from '../charts/heat_paint';

import {PackedHeatMap} from './data';

const ZERO = '?'.charCodeAt(0);
const LEVELS_PER_WHOLE = 50;

function unpack(packed: string): number[] {
  return [...packed.matchAll(/(\D)(\d*)/g)].flatMap(([letter = '', , count]) => {
    return Array<number>(Number(count || 1)).fill((letter.charCodeAt(0) - ZERO) / LEVELS_PER_WHOLE);
  });
}

export function heatRows(map: PackedHeatMap): HeatRow[] {
  const [load, overloaded, failed] = [unpack(map.load), unpack(map.overloaded), unpack(map.failed)];
  const cells = unpack(map.on).map(
      (on, at): HeatCell =>
          ({on, load: load[at] ?? 0, overloaded: overloaded[at] ?? 0, failed: failed[at] ?? 0}));
  const columns = cells.length / map.labels.length;
  return map.labels.map((label, row) => ({label, cells: cells.slice(row * columns, (row + 1) * columns)}));
}
