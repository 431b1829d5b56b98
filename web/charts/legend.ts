// A row of buttons, one for each series. Pressing one hides the series; pointing at it fades the rest.

import {element} from '../lib/dom';
import {SeriesStyle, themeColour} from '../lib/theme';

export interface LegendEntry {
  label: string;
  style: SeriesStyle;
}

const FADED_OPACITY = 0.15;

export function swatch(style: SeriesStyle): HTMLElement {
  const mark = element('span', style.dashed ? 'swatch dashed' : 'swatch');
  mark.style.color = `var(${style.colour})`;
  return mark;
}

export class Legend {
  private readonly hidden: Set<string>;
  private readonly listeners = new Set<() => void>();
  private highlighted: string|null = null;

  constructor(container: HTMLElement, entries: LegendEntry[], hiddenAtFirst: string[] = []) {
    this.hidden = new Set(hiddenAtFirst);
    container.replaceChildren(...entries.map(entry => this.button(entry)));
  }

  shows(label: string): boolean {
    return !this.hidden.has(label);
  }

  /** The colour to draw a series in at the moment. */
  colour(entry: LegendEntry, opacity = 1): string {
    const faded =
        this.highlighted !== null && this.highlighted !== entry.label && this.shows(this.highlighted);
    return themeColour(entry.style.colour, faded ? opacity * FADED_OPACITY : opacity);
  }

  /** Returns what stops the listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private button({label, style}: LegendEntry): HTMLButtonElement {
    const button = element('button', '', swatch(style), label);
    button.setAttribute('aria-pressed', String(this.shows(label)));
    button.addEventListener('click', () => {
      if (!this.hidden.delete(label)) this.hidden.add(label);
      button.setAttribute('aria-pressed', String(this.shows(label)));
      this.highlight(null);
    });
    button.addEventListener('pointerenter', () => this.highlight(label));
    button.addEventListener('pointerleave', () => this.highlight(null));
    return button;
  }

  private highlight(label: string|null): void {
    this.highlighted = label;
    for (const listener of this.listeners) listener();
  }
}
