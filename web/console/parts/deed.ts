// Buttons that change something.

import {ApiError, request} from '../api/client';
import {refresh} from '../api/watch';
import {Context} from '../core/context';
import {redraw} from '../core/redraw';
import {Child, h, View} from '../core/view';
import {sentence} from '../core/words';

import {ask, Question} from './dialog';
import {icon, IconName} from './icon';
import {tell} from './toast';

export interface Deed<Reply> {
  label: string;
  icon?: IconName;
  primary?: boolean;
  method?: 'PUT';
  /** Below /v1/. It is fixed when the button is drawn, so the deed is for what was shown. */
  target: string;
  question?: Question;
  body?(answer: string): object;
  /** Said once it is stored. */
  success: string;
  next?(reply: Reply): void;
}

const underWay = new Set<string>();

async function perform<Reply>(deed: Deed<Reply>): Promise<void> {
  const answer = deed.question ? await ask(deed.question) : '';
  if (answer === null) return;
  underWay.add(deed.target);
  redraw();
  try {
    const reply = await request(deed.method ?? 'POST', deed.target, deed.body?.(answer));
    tell('good', deed.success);
    deed.next?.(JSON.parse(reply) as Reply);
  } catch (error) {
    const refused = error instanceof ApiError && error.status !== 0;
    tell(
        'critical',
        refused ? sentence(`Not done: ${error.message}`) :
                  'No answer came, so it may or may not have been done.');
  }
  underWay.delete(deed.target);
  refresh();
}

export function deedButton<Reply>({hindrance}: Context, deed: Deed<Reply>): View {
  const click = (event: MouseEvent): void => {
    // The second click of two may land on the button that took this one's place.
    if (event.detail > 1 || underWay.has(deed.target)) return;
    if (hindrance !== null) return tell('critical', hindrance);
    void perform(deed);
  };
  // Unlike a disabled button, this one can take the focus and give its reason.
  const attributes = {'aria-disabled': hindrance !== null || underWay.has(deed.target), title: hindrance};
  return h(
      deed.primary ? 'button.primary' : 'button', {key: deed.target, attributes, on: {click}},
      deed.icon && icon(deed.icon), deed.label);
}

/** A row of such buttons, with the reason if they cannot be used. */
export function deeds({hindrance}: Context, ...buttons: Child[]): View {
  return h('div.actions', buttons, hindrance && h('span.muted', hindrance));
}
