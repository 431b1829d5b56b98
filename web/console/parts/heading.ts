import {Autonomy} from '../api/status';
import {Child, h, View} from '../core/view';

const MEANINGS = {
  off: 'Berth neither proposes nor does this',
  advise: 'Berth proposes, and a person approves',
  auto: 'Berth acts by itself',
};

export function heading(title: string, remark: Child, ...tools: Child[]): View {
  return h('div.heading', h('div', h('h1', title), h('p', remark)), h('div.tools', tools));
}

/** How far Berth may go with one capability. */
export function autonomy(capability: string, level: Autonomy): View {
  return h('span.autonomy', {attributes: {title: MEANINGS[level]}}, `${capability} `, h('strong', level));
}
