// What Berth has learned, the evidence for each model, and the buttons that put one to use or withdraw it.

import {path} from '../api/client';
import {Model, Models} from '../api/learning';
import {watch} from '../api/watch';
import {ClusterContext} from '../core/context';
import {Child, h, View} from '../core/view';
import {ago, moment, person, sentence} from '../core/words';
import {badge, card, facts, loaded, stateBadge} from '../parts/blocks';
import {deedButton} from '../parts/deed';
import {autonomy, heading} from '../parts/heading';
import {shortened, table} from '../parts/table';

const TITLES = {
  lifetime: 'VM lifetimes',
  forecast: 'Load forecast',
  weights: 'Placement weights'
};

/** Each asks first, since a new model may have shifted the rows. */
function decision(context: ClusterContext, model: Model): Child {
  if (model.state === 'rejected') return null;
  const name = `version ${model.version} of the ${model.kind} model`;
  const target = path`clusters/${context.cluster.name}/models/${model.id}`;
  if (model.state === 'adopted') {
    return deedButton(context, {
      label: 'Roll back',
      target: `${target}/rollback`,
      question: {
        title: `Roll back ${name}?`,
        text: 'Berth goes back to what it replaced. Only a person can adopt it again.',
        confirm: 'Roll back'
      },
      success: `Rolled back ${name}.`,
    });
  }
  return deedButton(context, {
    label: 'Adopt',
    primary: model.state === 'waiting',
    target: `${target}/adopt`,
    question: {title: `Adopt ${name}?`, text: model.evidence.text, confirm: 'Adopt'},
    success: `Adopted ${name}.`,
  });
}

function kindCard(
    context: ClusterContext, {kind, in_use, built_in, tried, note}: Models['kinds'][number],
    all: Model[]): View {
  const models = all.filter(model => model.kind === kind);
  const used = models.find(model => model.id === in_use);
  const state = (model: Model): Child =>
      [model.state === 'waiting' ? badge('Awaits adoption', 'warning') : stateBadge(model.state),
       model.decided_by !== null && h('p.muted', `by ${person(model.decided_by)}`),
  ];
  return card(
      TITLES[kind] ?? kind, null, facts([
        ['In use', used ? `Version ${used.version}: ${used.summary}` : `Built in: ${built_in}`],
        [
          'Latest training',
          [tried === null ? 'None yet.' : sentence(ago(tried, context.status.time)), ' ', note]
        ],
      ]),
      models.length > 0 &&
          shortened(
              `models ${kind}`, models, 4,
              shown => table(`Versions of the ${kind} model`, shown, model => model.id, [
                {title: 'Version', cell: model => String(model.version)},
                {title: 'Trained (UTC)', cell: model => moment(model.trained)},
                {
                  title: 'What it is, and its trial',
                  cell: model => [model.summary, h('p.muted', model.evidence.text)],
                  kind: 'prose'
                },
                {title: 'State', cell: state},
                {
                  title: h('span.unseen', 'Decision'),
                  cell: model => decision(context, model),
                  kind: 'number'
                },
              ])));
}

export function modelsPage(context: ClusterContext): Child {
  const {name, autonomy: levels} = context.cluster;
  return [
    heading(
        'Models',
        [
          'A new model can replace the one in use only if it does better on data that neither has seen. ',
          context.hindrance
        ],
        autonomy('Learning', levels.learning)),
    loaded(
        watch<Models>(path`clusters/${name}/models`),
        ({kinds, models}) => kinds.map(kind => kindCard(context, kind, models))),
  ];
}
