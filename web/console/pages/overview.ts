// The cluster at a glance: its figures, what needs attention, and its hosts.

import {path} from '../api/client';
import {Fleet, Host} from '../api/fleet';
import {Savings} from '../api/learning';
import {Alert} from '../api/status';
import {SELDOM, watch} from '../api/watch';
import {hostAddress, pageAddress, planAddress} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, amount, capital, count, money, percent, quantity, sentence} from '../core/words';
import {bar, card, empty, figure, figures, link, loaded} from '../parts/blocks';
import {autonomy, heading} from '../parts/heading';
import {icon} from '../parts/icon';
import {shortened} from '../parts/table';
import {openPlans, planList} from '../plans/list';

import {allHosts, hostCards} from './hosts';

const SHOWN_AT_FIRST = 3;
/** By the first word of an alert's kind. */
const ALERT_PAGES: Record<string, string> = {
  rule: 'plans',
  upgrade: 'upgrades',
  forecast: 'forecast',
  model: 'models',
  training: 'models'
};

/** Over the hosts that are on and whose share is known. */
function meanShare(
    hosts: Host[], size: 'cpus'|'memory_gib', share: 'cpu_used_share'|'memory_allocated_share', unit: string,
    label: string): View {
  const known = hosts.filter(host => host.state === 'on' && host[share] !== null);
  const total = known.reduce((sum, host) => sum + host[size], 0);
  if (total === 0) return figure(label, percent(null), 'not known');
  const part = known.reduce((sum, host) => sum + host[size] * (host[share] ?? 0), 0);
  return figure(
      label, percent(part / total), [bar(part / total), `${amount(part)} of ${amount(total)} ${unit}`]);
}

function otherStates(hosts: Host[]): string {
  const counts = new Map<string, number>();
  for (const {state} of hosts) counts.set(state, (counts.get(state) ?? 0) + 1);
  counts.delete('on');
  return [...counts]
      .sort()
      .map(([state, number]) => `${amount(number)} ${state === 'maintenance' ? 'in ' : ''}${state}`)
      .join(', ');
}

function keyFigures({cluster}: ClusterContext, fleet: Fleet|undefined): View {
  const hosts = fleet?.hosts ?? [];
  const savings = watch<Savings>(path`clusters/${cluster.name}/savings`, SELDOM).data;
  const worth = savings &&
      (savings.total.money === null ? `${amount(savings.total.host_hours)} host-hours` :
                                      money(savings.total.money, savings.currency));
  const on = fleet && hosts.filter(host => host.state === 'on').length;
  return figures(
      figure('Hosts on', `${amount(on)} of ${amount(cluster.hosts)}`, otherStates(hosts)),
      figure(
          'VMs', amount(cluster.vms),
          fleet && `on ${count(hosts.filter(host => host.vms > 0).length, 'host')}`),
      meanShare(hosts, 'cpus', 'cpu_used_share', 'cpus', 'CPU in use'),
      meanShare(hosts, 'memory_gib', 'memory_allocated_share', 'GiB', 'Memory allocated'),
      figure(
          'Energy saved', quantity(savings?.total.kwh, 'kWh'), worth && link(pageAddress('savings'), worth)));
}

function alertAddress({kind, subject, cluster}: Alert): string|null {
  if (kind.startsWith('host_') && subject !== '') return hostAddress(subject);
  if (kind === 'plan_failed') return planAddress(Number(subject), cluster);
  if (kind.startsWith('service_')) return pageAddress('services', {service: subject});
  const page = ALERT_PAGES[kind.split('_', 1)[0] ?? ''];
  return page === undefined ? null : pageAddress(page);
}

function alertRow(alert: Alert, now: string): View {
  const href = alertAddress(alert);
  return h(
      'li', {key: `${alert.kind} ${alert.subject}`},
      h(href === null ? 'div.row' : 'a.row', {attributes: {href}},
        h(`span.severity.${alert.severity}`, icon(alert.severity),
          h('span.unseen', `${capital(alert.severity)}: `)),
        h('span.text',
          sentence(
              alert.subject !== '' && alert.text.startsWith(alert.subject) ? alert.text :
                                                                             capital(alert.text))),
        h('span.when', ago(alert.since, now))));
}

function alertsCard({cluster, status}: ClusterContext, warnings: string[]): View {
  return card(
      'Alerts', null, loaded(watch<{alerts: Alert[]}>('alerts'), answer => {
        // The card beside this one has the pending plans.
        const alerts = answer.alerts.filter(alert => alert.kind !== 'plan_pending');
        const own = alerts.filter(alert => alert.cluster === cluster.name || alert.cluster === null);
        const elsewhere =
            status.clusters.filter(other => other !== cluster)
                .map(({name}) => ({name, number: alerts.filter(alert => alert.cluster === name).length}))
                .filter(({number}) => number > 0);
        return [
          own.length === 0 ? empty('No alerts') :
                             shortened(
                                 'alerts', own, SHOWN_AT_FIRST,
                                 shown => h('ul.rows', shown.map(alert => alertRow(alert, status.time)))),
          elsewhere.map(
              ({name, number}) =>
                  h('p.aside',
                    link(pageAddress('overview', {cluster: name}), `${count(number, 'alert')} on ${name}`))),
          warnings.length > 0 &&
              h('details', h('summary', `${count(warnings.length, 'warning')} from the latest look`),
                shortened('warnings', warnings, 20, shown => shown.map(text => h('p', text)))),
        ];
      }));
}

function plansCard(context: ClusterContext): View {
  return card('Open plans', link(pageAddress('plans'), 'All plans'), loaded(openPlans(), ({plans}) => {
                const own =
                    [context.cluster.name, null].flatMap(name => plans.filter(plan => plan.cluster === name));
                if (own.length === 0) return empty('Nothing awaits approval');
                return shortened('open plans', own, SHOWN_AT_FIRST, shown => planList(context, shown));
              }));
}

export function overviewPage(context: ClusterContext): Child {
  const {cluster, status} = context;
  const fleet = allHosts(cluster).data;
  const remark = [
    capital(cluster.platform),
    cluster.observed === null ? 'not seen yet' : `seen ${ago(cluster.observed, status.time)}`,
    !cluster.owned && 'this replica does not act on it',
  ];
  return [
    heading(
        cluster.name, remark.filter(Boolean).join(' · '),
        Object.entries(cluster.autonomy).map(([name, level]) => autonomy(capital(name), level))),
    keyFigures(context, fleet),
    h('div.pair', alertsCard(context, fleet?.warnings ?? []), plansCard(context)),
    hostCards(context),
  ];
}
