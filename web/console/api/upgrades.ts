// The parts of src/server/api/upgrades.yaml that the console reads.

import {Autonomy} from './status';

export interface PlannedVisit {
  host: string;
  start: string;
  end: string;
  latest_end: string;
  drain_s: number;
  work_s: number;
  finish_s: number;
  reboots: boolean;
  canary: boolean;
  asleep: boolean;
  upgrades: Array<{type: string, version: string, caveat?: string}>;
  migrations: unknown[];
  outages: Array<{vm: string, downtime_s: number}>;
}

export interface UpgradeWindow {
  begin: string;
  end: string;
  visit_count: number;
  visits: PlannedVisit[];
}

export interface Visit {
  visit: number;
  host: string;
  by: string;
  started: string;
  ended: string|null;
  stage: string;
  outcome: string;
  detail: string;
  in_repair: boolean;
  upgrades: Array<{type: string, version: string}>;
}

export interface Calendar {
  time_zone: string;
  summary: string;
  totals: Record<'windows'|'hosts'|'upgrades'|'migrations'|'done'|'left', number>;
  windows: UpgradeWindow[];
  blockers: Array<{subject: string, reason: string, remedy: string}>;
  notes: string[];
}

export interface Upgrades {
  autonomy: Autonomy;
  problem: string|null;
  calendar: Calendar|null;
  plan: number|null;
  halted: string|null;
  in_repair: string[];
  done: string;
  visits: Visit[];
}
