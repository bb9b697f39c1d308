import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { didYouMean } from '@/lib/api/suggest';
import { isRecord } from '@/lib/kube/object';
import { fileCause } from '@/lib/sources/files';
import { readManifests, STRICT } from '@/lib/yaml/manifests';
import type { YamlDocument } from '@/lib/yaml/reader';
import { clusterRules, DEFINITIONS, flagOf, type Settings } from './definitions';
import { PROMETHEUS_RULE } from './prometheus-definitions';

/** A setting as it was given, and words that lead a user back to the place. */
export interface GivenValue {
  value: unknown;
  place: string;
}

export interface ConfigFile {
  values: Map<string, GivenValue>;
  clusters: Settings['clusters'];
}

/** Keys may be written `data-dir` or `dataDir`. Of several documents, the later wins. */
export function readConfigFile(path: string): ConfigFile {
  let documents: YamlDocument[];
  try {
    documents = readManifests(legacyHookDecode(readFileSync(path)), {
      ...STRICT,
      scalarsAsText: true,
    });
  } catch (error) {
    throw new Error(`Cannot read the config file ${path}: ${fileCause(error)}.`);
  }

  const names = Object.keys(DEFINITIONS);
  const file: ConfigFile = { values: new Map(), clusters: [] };
  for (const { value: document, lineOf } of documents) {
    const at = (...keys: PropertyKey[]): string => `${path}, line ${lineOf(keys)}`;
    if (!isRecord(document)) throw new Error(`${at()}: expected a map of settings.`);
    const seen = new Set<string>();
    for (const [key, value] of Object.entries(document)) {
      // As in Compose, such a key only holds an anchor.
      if (key.startsWith('x-')) continue;
      if (seen.has(flagOf(key))) throw new Error(`${at(key)}: "${key}" is set twice.`);
      seen.add(flagOf(key));
      const name = names.find((one) => flagOf(one) === flagOf(key));
      if (!name && key !== 'clusters') {
        const hint = didYouMean(key, [...names.map(flagOf), 'clusters']);
        throw new Error(`${at(key)}: there is no setting "${key}".${hint}`);
      }
      if (value === null) continue;
      if (name) file.values.set(name, { value, place: `${at(key)}: ${key}` });
      else file.clusters.push(...readClusters(value, at));
    }
  }
  return file;
}

function readClusters(
  value: unknown,
  at: (...keys: PropertyKey[]) => string,
): Settings['clusters'] {
  const result = clusterRules.safeParse(value);
  if (result.success) return Object.entries(result.data);
  const issue = result.error.issues[0]!;
  const path = ['clusters', ...issue.path];
  if (issue.code !== 'unrecognized_keys') {
    throw new Error(`${at(...path)}: ${path.join('.')} ${issue.message.replace(/\.$/, '')}.`);
  }
  const key = issue.keys[0]!;
  const hint = didYouMean(key, [
    'labels',
    'namespaces',
    'protected',
    'user-prefix',
    'group-prefix',
    ...Object.keys(PROMETHEUS_RULE),
  ]);
  throw new Error(`${at(...path, key)}: a cluster has no setting "${key}".${hint}`);
}
