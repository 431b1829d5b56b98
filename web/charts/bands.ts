// Draws two neighbouring lines of one label as the shaded band between them. A legend treats them as one.

import {Chart, ChartDataset} from 'chart.js';

const BAND_OPACITY = 0.28;

/** `colour` is #rrggbbaa, as the legend gives it. */
function washed(colour: string): string {
  const alpha = Math.round(parseInt(colour.slice(7), 16) * BAND_OPACITY);
  return colour.slice(0, 7) + alpha.toString(16).padStart(2, '0');
}

function shade(chart: Chart): void {
  const lines = chart.data.datasets as Array<ChartDataset<'line'>>;
  lines.forEach((line, index) => {
    const previous = lines[index - 1];
    if (previous === undefined || previous.label !== line.label) return;
    const backgroundColor = washed(String(line.borderColor));
    Object.assign(previous, {borderWidth: 0, backgroundColor});
    Object.assign(line, {borderWidth: 0, backgroundColor, fill: '-1'});
  });
}

/** Applies to every chart drawn afterwards. */
export function shadeBands(): void {
  Chart.register({id: 'bands', beforeUpdate: shade});
}
