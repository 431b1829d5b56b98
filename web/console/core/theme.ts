// The choice of theme. It switches the dark rules of styles/theme.css, which the reports share.

import {redraw} from './redraw';
import {Setting} from './storage';

export const THEMES = ['system', 'light', 'dark'] as const;
type Theme = typeof THEMES[number];

const WHEN_DARK = {
  system: '(prefers-color-scheme: dark)',
  light: 'not all',
  dark: 'all'
};
const setting = new Setting(() => localStorage, 'berth-theme');
const darkRules = [...document.styleSheets]
                      .filter(sheet => sheet.href?.startsWith(location.origin))
                      .flatMap(sheet => [...sheet.cssRules])
                      .filter((rule): rule is CSSMediaRule => rule instanceof CSSMediaRule)
                      .filter(rule => rule.media.mediaText === WHEN_DARK.system);

export function theme(): Theme {
  return THEMES.find(each => each === setting.get()) ?? 'system';
}

export function applyTheme(): void {
  for (const rule of darkRules) rule.media.mediaText = WHEN_DARK[theme()];
  document.documentElement.style.colorScheme = theme() === 'system' ? '' : theme();
}

export function chooseTheme(name: string): void {
  setting.set(name);
  applyTheme();
  redraw();
}
