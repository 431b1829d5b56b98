// The console of `berth serve`. docs/console.md says how it is put together.

import {shadeBands} from '../charts/bands';
import {element} from '../lib/dom';

import {startPolling, whileWatching} from './api/watch';
import {readAddress} from './core/address';
import {drawWith, redraw} from './core/redraw';
import {applyTheme} from './core/theme';
import {patch} from './core/view';
import {keepingFocus, onKey} from './frame/focus';
import {frame} from './frame/frame';
import {takeTokenFromAddress} from './frame/session';

function followAddress(): void {
  takeTokenFromAddress();
  readAddress();
  redraw();
}

const root = element('div', 'console');
const topWatcher = new ResizeObserver(
    ([entry]) => document.documentElement.style.setProperty('--top', `${entry?.contentRect.height}px`));
let top: Element|null = null;

function draw(): void {
  // A page that shrank while a part of it loads would lose its scroll.
  root.style.minHeight = `${root.offsetHeight}px`;
  whileWatching(() => keepingFocus(() => patch(root, frame())));
  if (!root.querySelector('main .loading')) root.style.minHeight = '';
  if (top?.isConnected) return;
  topWatcher.disconnect();
  top = root.querySelector('.top');
  if (top) topWatcher.observe(top);
}

document.body.append(root);
applyTheme();
shadeBands();
followAddress();
addEventListener('hashchange', followAddress);
addEventListener('keydown', onKey);
drawWith(draw);
startPolling();
