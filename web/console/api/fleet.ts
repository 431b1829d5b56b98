// The parts of src/server/api/fleet.yaml that the console reads.

export interface HostFigures {
  state: string;
  vms: number;
  cpus_allocated_share: number;
  memory_allocated_share: number;
  cpu_used_share: number|null;
  memory_used_share: number|null;
}

export interface Guest {
  id: string;
  name: string;
  state: string;
  cpus: number;
  memory_gib: number;
  cpus_used: number|null;
  tenant: string|null;
  moving: boolean;
  movable: boolean;
  matches: boolean;
}

export interface Host extends HostFigures {
  id: string;
  rack: string|null;
  cpus: number;
  memory_gib: number;
  degraded: string|null;
  guests?: Guest[];
}

export interface Fleet {
  observed: string;
  hot_cpu: number;
  warnings: string[];
  matching: number;
  hosts: Host[];
}

export interface RankedHost {
  host: string;
  score: number;
  with_vm: HostFigures;
}

export interface Explanation {
  summary: string;
  facts: string[];
  current: RankedHost;
  alternatives: {summary: string, best: RankedHost[], ruled_out: Array<{text: string}>};
  planned: Array<{to: string, reason: string}>;
}
