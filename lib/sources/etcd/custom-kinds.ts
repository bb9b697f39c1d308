import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { apiVersionOf } from '@/lib/kube/reference';
import { crdVersions } from '@/lib/kube/versions';
import type { DiscoveredResource } from '@/lib/sources/catalog';
import { DEFINITIONS } from './decoding/built-in-kinds';
import { defaultsOf } from './decoding/schema-defaults';
import { decodeStored, type CustomRules } from './decoding/stored-object';
import type { Entry } from './messages';

/** A parsed CRD. One that serves no version has neither a kind nor a problem. */
export interface Definition {
  kind?: DiscoveredResource;
  rules?: CustomRules;
  problem?: string;
}

/** These clusters have no API server, so their kinds can only be read. */
export const READING_VERBS = ['get', 'list', 'watch'];

export function definitionIn({ value, revision }: Entry): Definition {
  const decoded = decodeStored(value, revision, DEFINITIONS);
  if (decoded.problem !== undefined) return { problem: decoded.problem };
  try {
    return definitionOf(decoded.object);
  } catch {
    return { problem: 'is nested too deeply' };
  }
}

function definitionOf(crd: KubeObject): Definition {
  const group = textAt(crd, 'spec', 'group');
  const names = valueAt(crd, 'spec', 'names');
  const resource = textAt(names, 'plural');
  const kind = textAt(names, 'kind');
  if (!/^[^/]*\.[^/]*\/[^/]+$/.test(`${group}/${resource}`) || !kind) {
    return { problem: 'names no kind' };
  }
  const needsWebhook = textAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook';
  const [preferred] = crdVersions(crd, 'served');
  const isRefused = listAt(crd, 'status', 'conditions').some(
    (one) => textAt(one, 'type') === 'Established' && textAt(one, 'status') === 'False',
  );
  if (!preferred || isRefused) return {};

  const defaults = listAt(crd, 'spec', 'versions').map((one) => [
    apiVersionOf({ group, version: textAt(one, 'name') }),
    defaultsOf(valueAt(one, 'schema', 'openAPIV3Schema')),
  ]);
  const categories = listAt(names, 'categories').map(String);
  return {
    rules: { needsWebhook, defaults: Object.fromEntries(defaults) as CustomRules['defaults'] },
    kind: {
      group,
      resource,
      kind,
      watchable: true,
      version: (needsWebhook && crdVersions(crd, 'storage')[0]) || preferred,
      namespaced: textAt(crd, 'spec', 'scope') !== 'Cluster',
      singular: textAt(names, 'singular') || kind.toLowerCase(),
      shortNames: listAt(names, 'shortNames').map(String),
      details: { verbs: READING_VERBS, categories, subresources: [] },
    },
  };
}
