// The parts of src/server/api/learning.yaml that the console reads.

import {Autonomy} from './status';

export interface Series<Figure extends string> {
  points: Array<{time: string}&Record<Figure, number|null>>;
}

export type ClusterSeries = Series<'cpus_used'|'cpus_on'|'memory_allocated_gib'|'memory_on_gib'|
                                   'memory_used_gib'|'hosts_on'|'hosts_off'|'watts'>;
export type HostSeries = Series<'cpu_used_share'|'cpu_used_share_peak'|'memory_used_share'>;

export interface ForecastPoint {
  time: string;
  actual?: number|null;
  lower: number|null;
  median: number|null;
  upper: number|null;
}

export interface Forecast {
  band_share: number;
  issued: string|null;
  model: string|null;
  note: string|null;
  cpus_on: number|null;
  ahead: ForecastPoint[];
  lead_s: number;
  past: ForecastPoint[];
  accuracy:
      {outcomes: number, error: number, error_share: number|null, band_held: number, no_change_error: number}|
      null;
}

export interface Prediction {
  id: string;
  name: string;
  host: string;
  tenant: string|null;
  age_s: number|null;
  remaining_s: number|null;
  outlasts_hour: number;
  outlasts_day: number;
  outlasts_week: number;
}

export interface Predictions {
  note: string|null;
  matching: number;
  vms: Prediction[];
}

export interface Model {
  id: number;
  kind: 'lifetime'|'forecast'|'weights';
  version: number;
  state: 'waiting'|'adopted'|'rejected'|'retired'|'rolled_back';
  summary: string;
  trained: string;
  decided_by: string|null;
  evidence: {text: string};
}

export interface Models {
  autonomy: Autonomy;
  kinds: Array<
      {kind: Model['kind'], in_use: number|null, built_in: string, tried: string|null, note: string|null}>;
  models: Model[];
}

export interface Saving {
  host_hours: number;
  kwh: number;
  estimated_kwh: number;
  money: number|null;
  host_hours_without_curve: number;
}

export interface Savings {
  method: string;
  price_per_kwh: number|null;
  currency: string|null;
  hosts_off: number|null;
  total: Saving;
  days: Array<Saving&{day: string}>;
}
