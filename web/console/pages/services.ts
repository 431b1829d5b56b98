// The services that Berth scales, and the last day of one.

import {seriesStyle} from '../../lib/theme';
import {COUNT} from '../../lib/units';
import {path} from '../api/client';
import {Service, ServiceDay} from '../api/scaling';
import {watch} from '../api/watch';
import {here, parameter, planAddress} from '../core/address';
import {Context} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, amount, sentence} from '../core/words';
import {badge, card, empty, facts, link, loaded, notice, stateBadge} from '../parts/blocks';
import {timeChart} from '../parts/chart';
import {autonomy, heading} from '../parts/heading';
import {shortened, table} from '../parts/table';

function serviceTable(services: Service[], chosen: string): Child {
  const name = (service: Service): Child =>
      [h('a', {attributes: {href: here({service: service.name}), 'aria-current': service.name === chosen}},
         service.name),
       h('p.muted', service.workload),
  ];
  return shortened(
      'services', services, 10,
      shown => table('Services', shown, service => service.name, [
        {title: 'Service', cell: name},
        {title: 'Load', cell: service => amount(service.load), kind: 'number'},
        {title: 'Forecast', cell: service => amount(service.forecast), kind: 'number'},
        {
          title: 'Ready',
          cell: service => `${amount(service.ready)} of ${amount(service.replicas)}`,
          kind: 'number'
        },
        {title: 'Wanted', cell: service => amount(service.wanted), kind: 'number'},
        {title: 'Reason', cell: service => service.reason, kind: 'prose'},
        {
          title: 'Action',
          cell: ({action, problems, plan}) =>
              [stateBadge(action), problems.length > 0 && badge('Problem', 'critical'),
               plan !== null && h('p', link(planAddress(plan, null), `Plan ${plan}`))]
        },
      ]));
}

function dayCard({status}: Context, name: string): View {
  return card(
      `The last day of ${name}, in replicas`, null,
      loaded(watch<ServiceDay>(path`services/${name}`), service => {
        const inReplicas = (load: number|null): number|null => load === null ? null : load / service.capacity;
        return [
          service.problems.map(problem => notice('warning', sentence(problem))),
          timeChart(
              `Replicas and load of ${name}`, service.history, COUNT,
              [
                {label: 'Replicas', style: seriesStyle(0), value: round => round.replicas},
                {label: 'Wanted', style: {...seriesStyle(2), dashed: true}, value: round => round.wanted},
                {
                  label: 'Forecast',
                  style: {...seriesStyle(3), dashed: true},
                  value: round => inReplicas(round.forecast)
                },
                {label: 'Load', style: seriesStyle(4), floor: true, value: round => inReplicas(round.load)},
              ]),
          facts([
            ['Policy', `${service.policy}, in the mode ${service.mode}`],
            ['One replica serves', amount(service.capacity)],
            ['Latest round', [ago(service.time, status.time), service.basis && `, ${service.basis}`]],
          ]),
        ];
      }));
}

export function servicesPage(context: Context): Child {
  const {scaling} = context.status;
  const title = heading(
      'Services', 'Replicas are added before the load comes.', scaling && autonomy('Scaling', scaling));
  if (scaling === null)
    return [
      title, h('div.card', empty('No service is configured', 'Add a [services] table to the configuration.'))
    ];
  return [
    title,
    loaded(
        watch<{services: Service[]}>('services'),
        ({services}) => {
          const [first] = services;
          if (!first)
            return h('div.card', empty(scaling === 'off' ? 'Scaling is off' : 'No round has been made yet'));
          const chosen = parameter('service') ?? first.name;
          return [h('div.card', serviceTable(services, chosen)), dayCard(context, chosen)];
        })
  ];
}
