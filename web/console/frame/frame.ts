// The whole page: the header, the list of pages, the one chosen, and a panel beside it.

import {ApiError, token} from '../api/client';
import {Status} from '../api/status';
import {followClock, watch, Watched} from '../api/watch';
import {currentPage, pageAddress, parameter, pin} from '../core/address';
import {Context} from '../core/context';
import {Child, h, View} from '../core/view';
import {capital, sentence} from '../core/words';
import {PAGES} from '../pages/pages';
import {panel} from '../panels/panel';
import {empty, link} from '../parts/blocks';
import {icon} from '../parts/icon';
import {toast} from '../parts/toast';
import {openPlans} from '../plans/list';

import {banners} from './banners';
import {focusMain} from './focus';
import {brand, header} from './header';
import {signIn, signOut} from './session';

function hindranceOf({caller, records_problem}: Status, error: ApiError|undefined): string|null {
  if (error) return 'Nothing can be changed until Berth answers again.';
  if (caller.role === 'operator')
    return records_problem === null ? null : 'Nothing can be changed until the records work again.';
  return caller.name === null ? 'To change anything, sign in with an operator’s token.' :
                                `Changes need an operator’s token, and ${caller.name} is a viewer.`;
}

function entrance({error}: Watched<Status>): View {
  if (!error) return h('div.entrance', brand(), h('p', {attributes: {role: 'status'}}, 'Loading…'));
  if (error.status !== 401)
    return h('div.entrance', brand(), empty(sentence(capital(error.message)), 'The console keeps trying.'));
  const refused = token.get() !== null;
  return h(
      'div.entrance', brand(),
      refused ? empty('Your token is not accepted', 'It may have been revoked, or be from an earlier demo.') :
                empty('This Berth needs a token'),
      h('div.actions', h('button.primary', {on: {click: signIn}}, 'Sign in'),
        refused && h('button', {on: {click: signOut}}, 'Go on without it')));
}

function navigation({status}: Context, waiting: number): View {
  const items = PAGES.map(
      ({name}) => h(
          'a',
          {attributes: {href: pageAddress(name), 'aria-current': name === currentPage() ? 'page' : null}},
          icon(name), capital(name),
          name === 'plans' && waiting > 0 && h('span.tally', String(waiting), h('span.unseen', ' pending'))));
  const {name, role} = status.caller;
  return h(
      'nav', {attributes: {'aria-label': 'Pages'}}, items,
      h('p.colophon', name === null ? 'Not signed in' : `${name} (${role})`, h('br'),
        `Berth ${status.version}`));
}

function content(context: Context): Child {
  const page = PAGES.find(({name}) => name === currentPage());
  if (!page) return empty('There is no such page', link(pageAddress('overview'), 'Go to the overview'));
  return page.draw(context);
}

export function frame(): Child[] {
  const answer = watch<Status>('status');
  const status = answer.data;
  if (!status || answer.error?.status === 401) return [entrance(answer)];
  followClock(status.speed);

  const [first] = status.clusters;
  if (first && parameter('cluster') === null) pin({cluster: first.name});
  const cluster = status.clusters.find(({name}) => name === parameter('cluster'));
  const context = {status, cluster, hindrance: hindranceOf(status, answer.error)};
  const waiting = openPlans().data?.plans.filter(plan => plan.state === 'pending').length ?? 0;
  const title = [
    waiting > 0 ? `(${waiting}) ${capital(currentPage())}` : capital(currentPage()), cluster?.name, 'Berth'
  ];
  document.title = title.filter(Boolean).join(' · ');

  return [
    h('button.skip', {on: {click: focusMain}}, 'Skip to the content'),
    h('div.top', header(context), banners(answer, context)),
    h('div.columns', navigation(context, waiting),
      h('main', {key: `${currentPage()} ${cluster?.name}`, attributes: {tabindex: -1}}, content(context)),
      cluster && panel({...context, cluster})),
    toast(),
  ];
}
