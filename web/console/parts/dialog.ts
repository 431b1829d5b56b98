// A question that must be answered before anything else. The browser traps and restores the focus.

import {element} from '../../lib/dom';
import {h, patch} from '../core/view';

import {notice} from './blocks';

export interface Question {
  title: string;
  text: string;
  confirm: string;
  field?: {label: string, type: 'text'|'password', most: number};
  /** Resolves to an objection, which keeps the dialog open. */
  check?(answer: string): Promise<string|null>;
}

/** Resolves to the field's text, or to null if the user backs out. */
export function ask({title, text, confirm, field, check}: Question): Promise<string|null> {
  const dialog = element('dialog', '');
  dialog.setAttribute('aria-label', title);
  let result: string|null = null;

  const submit = async(event: Event): Promise<void> => {
    event.preventDefault();
    const answer = dialog.querySelector('input')?.value.trim() ?? '';
    const objection = await check?.(answer) ?? null;
    if (objection !== null) return draw(objection);
    result = answer;
    dialog.close();
  };
  const draw = (objection: string|null): void => {
    const input = field &&
        h('label', field.label,
          h('input', {attributes: {type: field.type, maxlength: field.most, autocomplete: 'off'}}));
    const cancel = h('button', {attributes: {type: 'button'}, on: {click: () => dialog.close()}}, 'Cancel');
    patch(dialog, [h('form', {on: {submit}}, h('h2', title), h('p', text), input,
                     h('div', {attributes: {role: 'alert'}}, objection && notice('critical', objection)),
                     h('div.actions', cancel, h('button.primary', confirm)))]);
  };

  draw(null);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise(resolve => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(result);
  }));
}
