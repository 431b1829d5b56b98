// The bar above every page.

import {token} from '../api/client';
import {currentPage, go, pageAddress} from '../core/address';
import {Context} from '../core/context';
import {chooseTheme, theme, THEMES} from '../core/theme';
import {Child, h, View} from '../core/view';
import {amount, capital, moment} from '../core/words';
import {badge} from '../parts/blocks';
import {deedButton} from '../parts/deed';

import {search} from './search';
import {signIn, signOut} from './session';

const MOST_REASON_CHARACTERS = 500;

function select(
    label: string, value: string, options: Array<[string, string]>, choose: (value: string) => void): View {
  const change = (event: Event): void => choose((event.target as HTMLSelectElement).value);
  return h(
      'select', {value, attributes: {'aria-label': label}, on: {change}},
      options.map(([key, text]) => h('option', {key, attributes: {value: key}}, text)));
}

function clusterSwitcher({status, cluster}: Context): Child {
  if (status.clusters.length === 0) return null;
  return select(
      'Cluster', cluster?.name ?? '',
      status.clusters.map(({name, problem}) => [name, problem === null ? name : `${name} (failing)`]),
      name => go(pageAddress(currentPage(), {cluster: name})));
}

function pauseSwitch(context: Context): View {
  const shared = {method: 'PUT', target: 'pause'} as const;
  if (context.status.paused) {
    return deedButton(context, {
      ...shared,
      label: 'Resume',
      icon: 'play',
      primary: true,
      body: () => ({paused: false}),
      success: 'Berth acts again.'
    });
  }
  return deedButton(context, {
    ...shared,
    label: 'Pause',
    icon: 'pause',
    question: {
      title: 'Pause Berth?',
      text:
          'Nothing more is started, on any cluster or service. What is under way is seen through, and watching goes on.',
      confirm: 'Pause everything',
      field: {label: 'Reason (optional)', type: 'text', most: MOST_REASON_CHARACTERS},
    },
    body: reason => ({paused: true, reason}),
    success: 'Berth starts nothing more.',
  });
}

function account({status: {caller}}: Context): View {
  if (token.get() === null) return h('button', {on: {click: signIn}}, 'Sign in');
  return h(
      'button', {attributes: {title: `Signed in as ${caller.name}, ${caller.role}`}, on: {click: signOut}},
      'Sign out');
}

export function brand(): View {
  return h(
      'a.brand', {attributes: {href: pageAddress('overview')}},
      h('img', {attributes: {src: 'icon.svg', alt: ''}}), 'Berth');
}

export function header(context: Context): View {
  const {demo, speed, time} = context.status;
  return h(
      'header', brand(), clusterSwitcher(context),
      demo && badge(`Simulated, ${amount(speed)}× speed`, 'warning'), search(context),
      h('time.clock', {attributes: {datetime: time}}, `${moment(time)} UTC`), pauseSwitch(context),
      select('Theme', theme(), THEMES.map(name => [name, `${capital(name)} theme`]), chooseTheme),
      account(context));
}
