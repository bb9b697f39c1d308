import * as z from 'zod';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';
import { ACCESS_DEFINITIONS, prefix } from './access-definitions';
import { ETCD_DEFINITIONS } from './etcd-definitions';
import { PROMETHEUS_DEFINITIONS, PROMETHEUS_RULE } from './prometheus-definitions';
import { SHARD_DEFINITIONS } from './shard-definitions';
import {
  asList,
  duration,
  flag,
  namespaceNames,
  size,
  text,
  texts,
  wholeNumber,
  type Definition,
} from './values';

const DEBUG_IMAGE = 'busybox:1.37';

/** Every setting. `dataDir` is `--data-dir`, `FLEETGLASS_DATA_DIR`, and `data-dir` in the file. */
export const DEFINITIONS = {
  kubeconfig: {
    form: 'list',
    argument: 'path',
    help: 'a kubeconfig, or a folder of them (default: KUBECONFIG, ~/.kube/config, the demo)',
    schema: texts,
    isPath: true,
  },
  context: {
    form: 'list',
    argument: 'glob',
    help: 'which contexts become clusters (default: all)',
    schema: texts,
  },
  namespace: {
    form: 'list',
    argument: 'name',
    help: 'a namespace to try where a kind cannot be read across the cluster',
    schema: namespaceNames.default([]),
  },
  inCluster: { form: 'switch', help: 'add the cluster that this pod runs in', schema: flag },
  demo: { form: 'switch', help: 'show a simulated fleet', schema: flag },
  ...ETCD_DEFINITIONS,
  host: {
    form: 'value',
    argument: 'address',
    help: 'where to listen (default: 127.0.0.1)',
    schema: text.transform((host) => host.replace(/^\[(.*)\]$/, '$1')).default('127.0.0.1'),
  },
  port: {
    form: 'value',
    argument: 'number',
    help: 'the port, or 0 for any free one (default: 7420)',
    schema: wholeNumber(0, 65535).default(7420),
  },
  tlsCert: {
    form: 'value',
    argument: 'file',
    help: 'serve HTTPS with this PEM certificate, followed by its chain',
    schema: text.optional(),
    isPath: true,
  },
  tlsKey: {
    form: 'value',
    argument: 'file',
    help: "the certificate's PEM key",
    schema: text.optional(),
    isPath: true,
  },
  allowedHost: {
    form: 'list',
    argument: 'name',
    help: 'a host name that browsers may use, besides localhost and IP addresses',
    schema: z
      .array(text.regex(/^[\w.-]+$/, 'must be a host name alone').toLowerCase(), {
        error: 'must be a list of host names',
      })
      .default([]),
  },
  dataDir: {
    form: 'value',
    argument: 'folder',
    help: "the embedded database (default: the user's state folder)",
    schema: text.optional(),
    isPath: true,
  },
  history: {
    form: 'value',
    argument: 'on|off',
    help: 'whether changes are recorded (default: on)',
    schema: z
      .stringbool({ error: 'must be on or off' })
      .transform((isOn) => (isOn ? 'on' : 'off'))
      .default('on'),
  },
  historyAge: {
    form: 'value',
    argument: 'duration',
    help: 'how long changes are kept (default: 24h)',
    schema: duration.default(24 * 3_600_000),
  },
  historySize: {
    form: 'value',
    argument: 'size',
    help: 'how much disk they may take (default: 1G)',
    schema: size(1).default(1e9),
  },
  hub: {
    form: 'value',
    argument: 'context',
    help: "keep rules as Karmada's custom resources in this cluster (default: the database)",
    schema: text.optional(),
  },
  hubWrites: {
    form: 'switch',
    help: 'allow saving to the hub; a running Karmada acts on what is saved there',
    schema: flag,
  },
  hubMembers: {
    form: 'value',
    argument: 'way',
    help: "how a Karmada hub's members are reached: auto (default), proxy or off",
    schema: z
      .enum(['auto', 'proxy', 'off'], { error: 'must be auto, proxy or off' })
      .default('auto'),
  },
  writeEventTypes: {
    form: 'switch',
    help: 'let the event-source controller write EventType objects',
    schema: flag,
  },
  readOnly: {
    form: 'switch',
    help: 'refuse every write to a cluster, the hub included',
    schema: flag,
  },
  debugImage: {
    form: 'value',
    argument: 'image',
    help: `the image of debug containers and node shells (default: ${DEBUG_IMAGE})`,
    schema: text.default(DEBUG_IMAGE),
  },
  memoryBudget: {
    form: 'value',
    argument: 'size',
    help: "past this, the largest caches are evicted (default: 80% of the machine's or container's)",
    schema: size(100).optional(),
  },
  ...PROMETHEUS_DEFINITIONS,
  ...ACCESS_DEFINITIONS,
  ...SHARD_DEFINITIONS,
  logLevel: {
    form: 'value',
    argument: 'level',
    help: 'error, warn (default) or info',
    schema: text
      .toLowerCase()
      .pipe(z.enum(['error', 'warn', 'info'], { error: 'must be error, warn or info' }))
      .default('warn'),
  },
} satisfies Record<string, Definition>;

export type SettingName = keyof typeof DEFINITIONS;

const labels = z
  .record(z.string(), z.string({ error: 'must be text' }), { error: 'must be a map of labels' })
  .check(({ value, issues }) => {
    for (const [key, label] of Object.entries(value)) {
      const message = labelKeyProblem(key) ?? labelValueProblem(label);
      if (message)
        issues.push({
          code: 'custom',
          message: `is no label: ${message}`,
          path: [key],
          input: label,
        });
    }
  });

/** The `clusters` section of the config file: what holds for the contexts that match each glob. */
export const clusterRules = z.record(
  z.string(),
  z
    .strictObject(
      {
        labels: labels.nullish(),
        namespaces: z.preprocess(asList, namespaceNames).nullish(),
        protected: z.stringbool({ error: 'must be true or false' }).nullish(),
        'user-prefix': prefix.nullish(),
        'group-prefix': prefix.nullish(),
        ...PROMETHEUS_RULE,
      },
      { error: 'must be a map of settings, such as "labels" or "namespaces"' },
    )
    .nullable(),
  { error: 'must be a map from context names to their labels and namespaces' },
);

export type ClusterRules = z.output<typeof clusterRules>;

export type Settings = {
  [Name in SettingName]: z.output<(typeof DEFINITIONS)[Name]['schema']>;
} & { clusters: [glob: string, rule: ClusterRules[string]][] };

export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export function variableOf(name: string): string {
  return `FLEETGLASS_${flagOf(name).replaceAll('-', '_').toUpperCase()}`;
}
