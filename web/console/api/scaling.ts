// The parts of src/server/api/scaling.yaml that the console reads.

export interface Service {
  name: string;
  workload: string|null;
  mode: string;
  policy: string;
  capacity: number;
  time: string;
  replicas: number|null;
  ready: number|null;
  load: number|null;
  wanted: number|null;
  forecast: number|null;
  basis: string|null;
  reason: string|null;
  action: string;
  problems: string[];
  plan: number|null;
}

export interface ServiceDay extends Service {
  history: Array<Pick<Service, 'time'|'load'|'forecast'|'replicas'|'wanted'>>;
}

export interface ScaleChange {
  service: string;
  workload: string;
  from: number;
  to: number;
  load: number|null;
  forecast: number|null;
  basis: string;
  reason: string;
}
