import {Cluster, Status} from '../api/status';

/** What every page is drawn from. */
export interface Context {
  status: Status;
  /** Absent where the service looks after no cluster. */
  cluster: Cluster|undefined;
  /** Why the user can change nothing at present, as a sentence. */
  hindrance: string|null;
}

export interface ClusterContext extends Context {
  cluster: Cluster;
}
