// Line drawings on a grid of 24. They adorn words, so screen readers skip them.

import {h, View} from '../core/view';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

const PATHS = {
  overview: 'M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z',
  plans: 'M4 8h15l-4-4M20 16H5l4 4',
  forecast: 'M3 17l5-6 4 3 9-9M3 21h18',
  models: 'M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5',
  upgrades: 'M4 6h16v14H4zM4 11h16M8 3v5M16 3v5',
  services: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  history: `${RING}M12 7v5l3 3`,
  savings: 'M13 3L5 14h6l-1 7 9-11h-6z',
  search: 'M10 4a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15 15l6 6',
  pause: 'M8 5v14M16 5v14',
  play: 'M7 5v14l12-7z',
  close: 'M6 6l12 12M18 6L6 18',
  good: 'M5 13l4 4L19 7',
  info: `${RING}M12 11v5M12 8v.1`,
  warning: 'M12 4L2 20h20zM12 10v4M12 17v.1',
  critical: 'M8 3h8l5 5v8l-5 5H8l-5-5V8zM9 9l6 6M15 9l-6 6',
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): View {
  return h(
      'svg.icon', {attributes: {viewBox: '0 0 24 24', 'aria-hidden': true}},
      h('path', {attributes: {d: PATHS[name]}}));
}
