// The part of src/report/comparison/comparison_json.cpp's document that the page draws.

import {Values} from '../charts/chart';

export interface Timeline {
  time_s: number[];
  hosts_in_use: Values;
  packing_density: Values;
  debt_hosts: Values;
  /** These four come with power curves or CPU use. */
  hosts_on?: Values;
  watts?: Values;
  load_share?: Values;
  overloaded_hosts?: Values;
  /** Only where the trace has a campaign. */
  upgrades_completed?: Values;
}

/** Each share is packed as src/report/comparison/heat_map.h says. */
export interface PackedHeatMap {
  labels: string[];
  on: string;
  load: string;
  overloaded: string;
  failed: string;
}

export interface Run {
  label: string;
  timeline: Timeline;
  heat_map?: PackedHeatMap;
  rejected: number;
  oversized: number;
  long_lived_density: number|null;
  initial_accuracy: number|null;
  initial_long_lived_recall: number|null;
  initial_long_lived_precision: number|null;
  remaining_accuracy: number|null;
  remaining_long_lived_recall: number|null;
  remaining_long_lived_precision: number|null;
}

export interface LifetimeBand {
  label: string;
  request_share: number;
  core_hour_share: number;
}

export interface Comparison {
  trace: {dated: boolean; begin_s: number; finish_s: number; lifetimes: LifetimeBand[]};
  lower_bound: {timeline: Values};
  runs: Run[];
}
