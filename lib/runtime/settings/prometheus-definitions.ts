import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { DEFAULT_PROMETHEUS_NAMESPACES, OFF } from '@/lib/charts/prometheus/settings';
import { asList, namespaceNames, text, type Definition } from './values';

const NO_URL = `must be ${OFF}, or an http or https URL without a user or a query`;

function baseOf(written: string): string | undefined {
  if (written === OFF) return OFF;
  const url = URL.parse(written.trim());
  const isPlain = url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname;
  return isPlain ? url.href.replace(/\/+$/, '') : undefined;
}

const url = text.transform(baseOf).pipe(z.string({ error: NO_URL }));
const tenant = text.regex(/^[!-~]+$/, 'must be printable ASCII without spaces');
const labelName = text.regex(/^[a-zA-Z_]\w*$/, 'must be the name of a Prometheus label');
const namespaces = namespaceNames.min(1, 'must name a namespace');

export const PROMETHEUS_DEFINITIONS = {
  prometheusUrl: {
    form: 'value',
    argument: 'url',
    help: `where charts come from, or ${OFF} (default: a Service that is found in each cluster)`,
    schema: url.optional(),
  },
  prometheusClusterLabel: {
    form: 'value',
    argument: 'name',
    help: 'the label that tells clusters apart in a Prometheus that holds several',
    schema: labelName.optional(),
  },
  prometheusTenant: {
    form: 'value',
    argument: 'id',
    help: 'sent to that URL as X-Scope-OrgID',
    schema: tenant.optional(),
  },
  prometheusTokenFile: {
    form: 'value',
    argument: 'file',
    help: 'holds a bearer token, which is sent to that URL alone',
    schema: text.optional(),
    isPath: true,
  },
  prometheusNamespace: {
    form: 'list',
    argument: 'name',
    help: `where that Service may be (default: ${DEFAULT_PROMETHEUS_NAMESPACES.join(', ')})`,
    schema: namespaces.optional(),
  },
} satisfies Record<string, Definition>;

/** What an entry of the config file's `clusters` can say of Prometheus. */
export const PROMETHEUS_RULE = {
  'prometheus-url': url.nullish(),
  'prometheus-cluster-label': labelName.nullish(),
  'prometheus-cluster-value': text.nullish(),
  'prometheus-tenant': tenant.nullish(),
  'prometheus-token-file': text.refine(isAbsolute, 'must be an absolute path').nullish(),
  'prometheus-namespace': z.preprocess(asList, namespaces).nullish(),
};
