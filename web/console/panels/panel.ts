// The panel beside any page, for the host or VM that the address names.

import {parameter, withoutPanel} from '../core/address';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {icon} from '../parts/icon';

import {drainPanel} from './drain';
import {hostPanel} from './host';
import {vmPanel} from './vm';

function aside(label: string, content: Child): View {
  return h(
      'aside', {key: label, attributes: {tabindex: -1, 'aria-label': label}},
      h('a.button.quiet.close',
        {attributes: {href: withoutPanel(), 'aria-label': 'Close the panel', title: 'Close (Escape)'}},
        icon('close')),
      content);
}

export function panel(context: ClusterContext): Child {
  const [host, vm] = [parameter('host'), parameter('vm')];
  if (vm) return aside(`VM ${vm}`, vmPanel(context, vm, host));
  if (!host) return null;
  return parameter('drain') ? aside(`Draining ${host}`, drainPanel(context, host)) :
                              aside(`Host ${host}`, hostPanel(context, host));
}
