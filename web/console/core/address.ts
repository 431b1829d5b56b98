// What is shown is in the address's fragment, as in #/plans?cluster=main&plan=7.

import {redraw} from './redraw';

/** Null takes a parameter away. */
export type Changes = Record<string, string|number|null>;

let page = '';
let parameters = new URLSearchParams();

export function readAddress(): void {
  const [path = '', ...query] = location.hash.replace(/^#\/?/, '').split('?');
  page = path || 'overview';
  parameters = new URLSearchParams(query.join('?'));
}

export function currentPage(): string {
  return page;
}

export function parameter(name: string): string|null {
  return parameters.get(name);
}

/** The parameter if it is one of `choices`, and otherwise `usual`. */
export function choice<Choice extends string>(
    name: string, choices: readonly Choice[], usual: Choice): Choice {
  return choices.find(each => each === parameter(name)) ?? usual;
}

export function wholeParameter(name: string): number|null {
  const text = parameter(name) ?? '';
  return /^\d{1,15}$/.test(text) ? Number(text) : null;
}

function address(name: string, base: URLSearchParams, changes: Changes): string {
  const query = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) {
      query.delete(key);
    } else {
      query.set(key, String(value));
    }
  }
  const text = query.toString();
  return `#/${name}${text && `?${text}`}`;
}

/** This page, with some parameters changed. */
export function here(changes: Changes): string {
  return address(page, parameters, changes);
}

/** Another page, of the same cluster unless `changes` names one. */
export function pageAddress(name: string, changes: Changes = {}): string {
  return address(name, new URLSearchParams(), {cluster: parameter('cluster'), ...changes});
}

export function hostAddress(host: string): string {
  return here({host, vm: null, drain: null});
}

export function vmAddress(vm: string, host: string|null = null): string {
  return here({host, vm, drain: null});
}

export function withoutPanel(): string {
  return here({host: null, vm: null, drain: null});
}

export function planAddress(id: number, cluster: string|null): string {
  return pageAddress('plans', {...(cluster === null ? {} : {cluster}), plan: id});
}

export function go(target: string): void {
  location.hash = target;
}

/** Writes a choice that the console made into the address, so that it holds. */
export function pin(changes: Changes): void {
  history.replaceState(null, '', here(changes));
  readAddress();
  redraw();
}
