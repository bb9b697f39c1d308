import { isDeepStrictEqual } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { nearMiss } from '@/lib/api/suggest';
import { isRecord, textAt, valueAt } from '@/lib/kube/object';
import { readManifests } from '@/lib/yaml/manifests';
import type { YamlDocument } from '@/lib/yaml/reader';
import { clusterSchema, contextSchema, execSchema, userSchema } from './schema';

/** A named entry, not yet checked: a mistake in it harms only the contexts that use it. */
export interface Definition {
  /** Relative paths in the entry start from this file's folder. */
  file: string;
  body: unknown;
  /** For a cluster entry, the extension that is passed to exec plugins. */
  execConfig?: unknown;
  /** The line of a second entry of this name in the same file. Neither may then be used. */
  repeatedAt?: number;
}

const SECTIONS = ['cluster', 'user', 'context'] as const;

export type Definitions = Record<(typeof SECTIONS)[number], Map<string, Definition>>;

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/**
 * Parses the entries of one kubeconfig. Its YAML documents are merged, and may repeat an entry
 * unchanged. `note` is called for likely mistakes that kubectl accepts.
 */
export function parseKubeconfig(
  file: string,
  bytes: Uint8Array,
  note: (sentence: string) => void,
): Definitions {
  const text = legacyHookDecode(bytes);
  if (text.includes('\0')) throw new Error('it is not text');
  const documents = readManifests(text, {
    scalarsAsText: true,
    onDuplicateKey: (line) => note(`line ${line}: a duplicate key replaces the earlier one.`),
  });
  // An extension is passed on to a plugin as JSON, so its numbers and booleans must keep their type.
  const typed = text.includes(EXEC_EXTENSION)
    ? readManifests(text, { scalarsAsKubectl: false })
    : [];
  const definitions = mergeDefinitions([]);

  documents.forEach(({ value, lineOf }, documentIndex) => {
    const kind = textAt(value, 'kind');
    if (!isRecord(value)) throw new Error('it is not a kubeconfig');
    if (kind !== '' && kind !== 'Config') {
      throw new Error(`it is not a kubeconfig (line ${lineOf(['kind'])}: "kind" must be "Config")`);
    }
    misspellingsIn({ value, lineOf }).forEach(note);
    for (const section of SECTIONS) {
      const key = `${section}s`;
      const entries = value[key] ?? [];
      if (!Array.isArray(entries)) throw new Error(`line ${lineOf([key])}: "${key}" is not a list`);
      const typedEntries = valueAt(typed[documentIndex]?.value, key);
      const names = new Set<string>();
      entries.forEach((entry: unknown, index) => {
        const name = textAt(entry, 'name');
        const first = definitions[section].get(name);
        const body = valueAt(entry, section) ?? {};
        if (first && (names.has(name) || !isDeepStrictEqual(first.body, body))) {
          first.repeatedAt ??= lineOf([key, index]);
        }
        names.add(name);
        if (name === '' || first) return;
        const execConfig = Array.isArray(typedEntries) ? execConfigOf(typedEntries[index]) : null;
        definitions[section].set(name, { file, body, execConfig });
      });
    }
  });
  return definitions;
}

/** The first definition of a name wins, as in kubectl. */
export function mergeDefinitions(all: Definitions[]): Definitions {
  const merged: Definitions = { cluster: new Map(), user: new Map(), context: new Map() };
  for (const definitions of all) {
    for (const section of SECTIONS) {
      for (const [name, definition] of definitions[section]) {
        if (!merged[section].has(name)) merged[section].set(name, definition);
      }
    }
  }
  return merged;
}

function execConfigOf(entry: unknown): unknown {
  const extensions = valueAt(entry, 'cluster', 'extensions');
  if (!Array.isArray(extensions)) return null;
  const found: unknown = extensions.find((one) => textAt(one, 'name') === EXEC_EXTENSION);
  return valueAt(found, 'extension') ?? null;
}

const TOP = [
  'apiVersion',
  'kind',
  'clusters',
  'users',
  'contexts',
  'current-context',
  'preferences',
];

const FIELDS = {
  cluster: Object.keys(clusterSchema.shape),
  user: Object.keys(userSchema.shape),
  context: Object.keys(contextSchema.shape),
};

/**
 * Lists the unknown fields that look like typos. Other unknown fields are ignored, as kubectl does.
 */
function misspellingsIn({ value, lineOf }: YamlDocument): string[] {
  function slipsIn(map: unknown, path: PropertyKey[], known: string[]): string[] {
    return Object.keys(isRecord(map) ? map : {}).flatMap((key) => {
      const meant = nearMiss(key, [...known, 'extensions']);
      return meant
        ? `line ${lineOf([...path, key])}: "${key}" is ignored. Did you mean "${meant}"?`
        : [];
    });
  }
  const inEntries = Object.entries(FIELDS).flatMap(([section, fields]) =>
    [valueAt(value, `${section}s`)].flat().flatMap((entry: unknown, index) => {
      const path = [`${section}s`, index];
      const body = valueAt(entry, section);
      return [
        ...slipsIn(entry, path, ['name', section]),
        ...slipsIn(body, [...path, section], fields),
        ...slipsIn(
          valueAt(body, 'exec'),
          [...path, section, 'exec'],
          Object.keys(execSchema.shape),
        ),
      ];
    }),
  );
  return [...slipsIn(value, [], TOP), ...inEntries];
}
