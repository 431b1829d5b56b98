// How a host's condition is worded, wherever it is shown.

import {Host, HostFigures} from '../api/fleet';
import {Child} from '../core/view';
import {capital} from '../core/words';

import {badge, Tone} from './blocks';

const STATE_TONES: Record<string, Tone> = {
  failed: 'critical',
  maintenance: 'info',
  booting: 'info',
  'shutting down': 'info'
};

export function isHot(host: HostFigures, hotCpu: number): boolean {
  return host.state === 'on' && (host.cpu_used_share ?? 0) > hotCpu;
}

export function hostState({state}: HostFigures): string {
  return capital(state);
}

/** Nothing for a host that is on and well. */
export function hostBadges(host: Host, hotCpu: number): Child {
  return [
    host.state !== 'on' && badge(hostState(host), STATE_TONES[host.state]),
    isHot(host, hotCpu) && badge('Hot', 'warning'),
    host.degraded !== null && badge('Degraded', 'warning'),
  ];
}
