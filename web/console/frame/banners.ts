// What the user must know before trusting any page.

import {Cluster, Status} from '../api/status';
import {Watched} from '../api/watch';
import {Context} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, capital, moment, seconds, sentence} from '../core/words';
import {notice} from '../parts/blocks';

const MISSED_LOOKS = 3;
/** In real time: a fast clock must not make a short delay look long. */
const LEAST_STALE_S = 30;

function lost({error, received}: Watched<Status>): Child {
  if (!error) return null;
  const since = new Date(received ?? 0).toLocaleTimeString('en-GB');
  return notice(
      'critical', h('strong', sentence(capital(error.message))),
      ` What you see is from ${since} by your clock. The console keeps trying.`);
}

function stale({time, speed}: Status, {name, observed, every_s, problem}: Cluster): Child {
  const seen = observed === null ? 'It has not been seen yet.' : `It was last seen ${ago(observed, time)}.`;
  if (problem !== null)
    return notice('warning', h('strong', `Berth cannot see ${name}: `), `${sentence(problem)} ${seen}`);
  const late = observed !== null &&
      seconds(time) - seconds(observed) > Math.max(MISSED_LOOKS * every_s, LEAST_STALE_S * speed);
  return late && notice('warning', h('strong', `The view of ${name} is stale. `), seen);
}

export function banners(answer: Watched<Status>, {status, cluster}: Context): View {
  const {paused, records_problem} = status;
  return h(
      'div.banners', {attributes: {role: 'status', 'aria-atomic': false, 'aria-relevant': 'additions'}},
      lost(answer),
      records_problem !== null &&
          notice(
              'critical', h('strong', 'The records cannot be used, so nothing acts: '),
              sentence(records_problem)),
      paused &&
          notice(
              'warning', h('strong', 'Berth is paused. '),
              `It starts nothing until it is resumed. Paused by ${paused.by} on ${moment(paused.since)} UTC`,
              paused.reason ? sentence(`: ${paused.reason}`) : '.'),
      cluster && stale(status, cluster));
}
