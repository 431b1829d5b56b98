// The parts of src/server/api/plans.yaml that the console reads.

import {HostFigures} from './fleet';
import {ScaleChange} from './scaling';
import {UpgradeWindow, Visit} from './upgrades';

export interface Plan {
  id: number;
  cluster: string|null;
  kind: 'moves'|'power'|'drain'|'open'|'upgrade'|'scale';
  subject: string|null;
  state: 'pending'|'approved'|'running'|'done'|'failed'|'dismissed'|'superseded';
  summary: string;
  created: string;
  created_by: string;
  changed: string;
  decided_by: string|null;
  outcome: string|null;
  history_number: number|null;
}

export interface Action {
  id: number;
  type: string;
  vm?: string;
  vm_name?: string;
  from?: string;
  to?: string;
  host?: string;
  reason: string;
  /** Only in a run. */
  state?: string;
  detail?: string;
}

export interface Blocker {
  subject: string;
  reason: string;
  remedy: string;
}

export interface Moves {
  summary: string;
  warnings: string[];
  notes: string[];
  estimate_s: number;
  power?: {watts_saved: number, estimated: boolean}|null;
  actions: Action[];
  blockers: Blocker[];
  failover: {wanted: number, survivable: number};
  hosts: Array<{id: string, before: HostFigures, after: HostFigures}>;
}

export interface Run {
  plan: number;
  applied: string;
  applied_by: string;
  summary: string;
  actions: Action[];
}

export interface WholePlan extends Plan {
  /** Which of them goes by the kind. */
  detail: Moves|UpgradeWindow|ScaleChange|null;
  progress: Run|null;
}

export interface History {
  plans: Run[];
  other_actions: Array<Action&{ended: string, by: string}>;
  visits: Visit[];
}
