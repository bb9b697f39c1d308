import { clusterScoped, condition, minutesAgo, namespaced, type Sample } from './sample';

const COLUMNS: [type: string, jsonPath: string][] = [
  ['string', '.metadata.labels.app\\.kubernetes\\.io/name'],
  ['string', ".metadata.labels['app\\.kubernetes\\.io/name']"],
  ['string', ".metadata.labels['app.kubernetes.io/name']"],
  ['string', '.state.conditions[?(@.type=="Ready")].status'],
  ['string', ".state.conditions[?(@.type == 'Ready')].reason"],
  ['string', '.state.conditions[?(@.type!="Ready")].type'],
  ['string', '.state.conditions[?(@.reason)].type'],
  ['string', '.state.conditions[-1:].type'],
  ['string', '.state.conditions[*].type'],
  ['string', '.state.conditions[1].type'],
  ['string', '.state.conditions[-2].type'],
  ['string', '.state.conditions[1,0].type'],
  ['string', '.state.conditions[1:3].type'],
  ['string', '.state.conditions[::2]'],
  ['string', '.state..reason'],
  ['string', '.spec.only.*'],
  ['string', '.spec.ports[?(@.port>80)].port'],
  ['string', '.spec.ports[?(@.port=="80")].port'],
  ['string', '.spec.ports[?(@.open==true)].port'],
  ['string', '.spec.ports[?(@.port==@.target)].port'],
  ['string', '.spec.ports[?(@.port=80)].port'],
  ['string', '.spec.groups[*].members[0]'],
  ['string', '.spec.groups[*].members[*]'],
  ['string', '.spec.value length'],
  ['string', '.spec.value'],
  ['integer', '.spec.value'],
  ['number', '.spec.value'],
  ['boolean', '.spec.value'],
  ['date', '.spec.value'],
];

const VALUES = [
  'text',
  '',
  '7',
  minutesAgo(30),
  '2020-02-03T04:05:06.5+01:00',
  '2020-02-03',
  0,
  -7,
  2.75,
  -2.75,
  0.00001,
  1234567.5,
  1e12,
  true,
  false,
  null,
  [],
  ['b', 1],
  { z: '<&>', a: { y: null, b: 0.00001 } },
];

function definition(plural: string, kind: string, version: object): Sample {
  const selectable = {
    color: { type: 'string' },
    size: { type: 'integer' },
    on: { type: 'boolean' },
  };
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const openAPIV3Schema = { ...open, properties: { spec: { ...open, properties: selectable } } };
  return {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { plural, kind },
      versions: [
        { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, ...version },
      ],
    },
  };
}

export const DEFINITION_SAMPLES = clusterScoped(
  'apiextensions.k8s.io/v1/customresourcedefinitions',
  'CustomResourceDefinition',
  {
    'widgets.example.com': definition('widgets', 'Widget', {
      additionalPrinterColumns: COLUMNS.map(([type, jsonPath], index) => ({
        name: `${type} ${jsonPath}`,
        type,
        jsonPath,
        priority: index % 3,
      })),
      selectableFields: ['color', 'size', 'on'].map((name) => ({ jsonPath: `.spec.${name}` })),
    }),
    'services.example.com': definition('services', 'Service', {}),
  },
);

const conditions = (...list: object[]): Sample => ({ state: { conditions: list } });

export const CUSTOM_SAMPLES = [
  namespaced('example.com/v1/widgets', 'Widget', {
    bare: {},
    labelled: { metadata: { labels: { 'app.kubernetes.io/name': 'shop' } } },
    'no-conditions': conditions(),
    'no-match': conditions(condition('Synced')),
    'one-match': conditions(condition('Synced'), condition('Ready', 'False', 'Waiting')),
    'two-matches': conditions(condition('Ready'), condition('Ready', 'False'), condition('Old')),
    'conditions-in-a-map': { state: { conditions: { type: 'Ready', status: 'True' } } },
    'conditions-as-text': { state: { conditions: 'Ready' } },
    red: { spec: { color: 'red', size: 3, on: true, only: { key: 'value' } } },
    blue: { spec: { color: 'blue', size: 0, on: false } },
    nested: {
      spec: {
        ports: [{ port: 80, open: false }, { open: false }, { port: 443, target: 443, open: true }],
        groups: [{ members: ['ann'] }, { members: [] }],
      },
    },
    'nested-empty-first': { spec: { groups: [{ members: [] }, { members: ['bob'] }] } },
    ...Object.fromEntries(VALUES.map((value, index) => [`value-${index}`, { spec: { value } }])),
  }),
  namespaced('example.com/v1/services', 'Service', { bare: {} }),
];
