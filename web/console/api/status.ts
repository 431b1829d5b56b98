// The parts of src/server/api/status.yaml that the console reads.

export type Autonomy = 'off'|'advise'|'auto';

export interface Cluster {
  name: string;
  platform: string;
  owned: boolean;
  observed: string|null;
  every_s: number;
  problem: string|null;
  autonomy: Record<'moves'|'power'|'upgrades'|'learning', Autonomy>;
  hosts: number|null;
  hosts_on: number|null;
  vms: number|null;
}

export interface Status {
  version: string;
  time: string;
  demo: boolean;
  speed: number;
  caller: {name: string|null, role: 'viewer'|'operator'};
  paused: {by: string, since: string, reason: string}|null;
  records_problem: string|null;
  scaling: Autonomy|null;
  clusters: Cluster[];
}

export interface Alert {
  cluster: string|null;
  kind: string;
  subject: string;
  severity: 'info'|'warning'|'critical';
  text: string;
  since: string;
}

export interface AuditEntry {
  number: number;
  time: string;
  who: string;
  deed: string;
  cluster: string|null;
  detail: string;
}
