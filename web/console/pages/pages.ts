// Every page, in the order of the list at the side.

import {parameter} from '../core/address';
import {ClusterContext, Context} from '../core/context';
import {Child} from '../core/view';
import {empty} from '../parts/blocks';
import {IconName} from '../parts/icon';

import {forecastPage} from './forecast';
import {historyPage} from './history';
import {modelsPage} from './models';
import {overviewPage} from './overview';
import {plansPage} from './plans';
import {savingsPage} from './savings';
import {servicesPage} from './services';
import {upgradesPage} from './upgrades';

interface Page {
  name: IconName;
  draw(context: Context): Child;
}

function ofCluster(draw: (context: ClusterContext) => Child): Page['draw'] {
  return ({cluster, ...rest}) => {
    if (cluster) return draw({cluster, ...rest});
    if (rest.status.clusters.length > 0)
      return empty(`There is no cluster “${parameter('cluster')}”`, 'Choose one above.');
    return empty('No cluster is configured', 'This page is about a cluster’s hosts and VMs.');
  };
}

export const PAGES: Page[] = [
  {name: 'overview', draw: ofCluster(overviewPage)},
  {name: 'plans', draw: plansPage},
  {name: 'forecast', draw: ofCluster(forecastPage)},
  {name: 'upgrades', draw: ofCluster(upgradesPage)},
  {name: 'services', draw: servicesPage},
  {name: 'savings', draw: ofCluster(savingsPage)},
  {name: 'models', draw: ofCluster(modelsPage)},
  {name: 'history', draw: historyPage},
];
