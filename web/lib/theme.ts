// The colours that styles/theme.css defines, for drawing on a canvas.

const SERIES_COLOURS = 9;
const SOLID_SERIES = 5;

/** How one series looks, in every chart and legend of a page. */
export interface SeriesStyle {
  /** The name of a CSS custom property, whose value follows the theme. */
  colour: string;
  dashed: boolean;
}

export const REFERENCE_STYLE: SeriesStyle = {
  colour: '--reference',
  dashed: false
};

/** Nine colours are more than every reader can tell apart, so the later ones are also dashed. */
export function seriesStyle(index: number): SeriesStyle {
  return {colour: `--series-${index % SERIES_COLOURS}`, dashed: index >= SOLID_SERIES};
}

/** The present value of a colour property, which must be written as #rrggbb to take an opacity. */
export function themeColour(property: string, opacity = 1): string {
  const colour = getComputedStyle(document.documentElement).getPropertyValue(property).trim();
  return colour + Math.round(opacity * 255).toString(16).padStart(2, '0');
}

/** Returns what stops the listening. */
export function onThemeChange(listener: () => void): () => void {
  const dark = matchMedia('(prefers-color-scheme: dark)');
  dark.addEventListener('change', listener);
  return () => dark.removeEventListener('change', listener);
}
