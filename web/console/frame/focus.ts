// Where the keyboard's focus goes, and the keys that work everywhere.

import {currentPage, go, parameter, withoutPanel} from '../core/address';

let lastPage: string|undefined;
let lastPlan: string|null = null;
let lastPanel = '';
/** What had the focus before the panel opened. */
let opener: HTMLElement|null = null;

function focusOn(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus({preventScroll: true});
}

export function focusMain(): void {
  focusOn('main');
}

/** Runs `draw`, and moves the focus only if the user went somewhere or its element is gone. */
export function keepingFocus(draw: () => void): void {
  const before = document.activeElement as HTMLElement | null;
  const region = before?.parentElement?.closest<HTMLElement>('[tabindex="-1"]');
  const fromList = Boolean(before?.closest('.choices'));
  draw();
  const page = currentPage();
  const panel = document.querySelector('aside') ? JSON.stringify(['host', 'vm', 'drain'].map(parameter)) : '';
  // The console also chooses a plan by itself, which must not take the focus.
  const chosePlan = parameter('plan') !== lastPlan && fromList;
  const turned = chosePlan || (lastPage !== undefined && page !== lastPage);
  if (turned) scrollTo(0, 0);
  if (panel !== '' && panel !== lastPanel) {
    if (lastPanel === '') opener = before;
    focusOn('aside');
  } else if (turned) {
    focusMain();
  } else if (panel !== lastPanel && opener?.isConnected) {
    opener.focus({preventScroll: true});
  } else if (before && document.activeElement === document.body && before !== document.body) {
    const heir = [before, region].find(candidate => candidate?.isConnected) ?? document.querySelector('main');
    heir?.focus({preventScroll: true});
  }
  lastPage = page;
  lastPlan = parameter('plan');
  lastPanel = panel;
}

export function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || document.querySelector('dialog')) return;
  const typing = event.target instanceof HTMLInputElement;
  if (event.key === '/' && !typing) {
    event.preventDefault();
    document.getElementById('search')?.focus();
  } else if (event.key === 'Escape' && lastPanel !== '') {
    go(withoutPanel());
  } else if (event.key === 'Escape' && typing) {
    focusMain();
  }
}
