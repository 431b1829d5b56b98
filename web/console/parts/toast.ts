// What came of the user's last deed. Screen readers announce it.

import {redraw} from '../core/redraw';
import {h, View} from '../core/view';

import {notice} from './blocks';
import {icon} from './icon';

const SHOWN_MS = 5000;

let message: {tone: 'good'|'critical', text: string}|null = null;
let timer: number|undefined;

export function clearToast(): void {
  message = null;
  redraw();
}

/** A failure stays until it is closed. */
export function tell(tone: 'good'|'critical', text: string): void {
  message = {tone, text};
  clearTimeout(timer);
  if (tone === 'good') timer = setTimeout(clearToast, SHOWN_MS);
  redraw();
}

export function toast(): View {
  const close =
      h('button.quiet', {attributes: {'aria-label': 'Close the message'}, on: {click: clearToast}},
        icon('close'));
  return h(
      'div.toast', {attributes: {'aria-live': 'polite'}},
      message && [notice(message.tone, message.text), close]);
}
