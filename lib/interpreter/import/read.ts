import { messageOf } from '@/lib/api/errors';
import type { ImportFile } from '@/lib/api/features/interpreters';
import { CUSTOMIZATIONS } from '@/lib/api/features/rule';
import { nearMiss } from '@/lib/api/suggest';
import { isImportable } from '@/lib/api/values/interpreters';
import { headerProblem, withLine } from '@/lib/config/shape';
import { isKubeObject, isRecord, textAt, valueAt } from '@/lib/kube/object';
import { readManifests, STRICT } from '@/lib/yaml/manifests';
import type { YamlDocument, YamlOptions } from '@/lib/yaml/reader';
import { withOutrankedScripts } from './annotations';
import { readArgoConfigMap } from './argo-config-map';
import { argoKeyOfPath, argoNameOf, bundledObjectOf } from './argo-rule';
import type { Found } from './found';

const LAYOUT = 'An Argo CD script must lie at GROUP/Kind/health.lua, which names its target.';

/**
 * The rules in some files, and the cause for whatever is not one. Only a folder's tests, actions
 * and other files are passed over. Whether a rule is sound is not checked here.
 */
export function readImport(files: ImportFile[], options = STRICT): Found[] {
  const wanted = files.filter(({ path }) => !path.includes('/') || isImportable(path));
  const [first] = files;
  if (wanted.length > 0 || !first) return wanted.flatMap((file) => readFile(file, options));
  const reason = 'Only health.lua, YAML and JSON files outside testdata and actions are imported.';
  return [{ from: first.path, name: '', reason }];
}

function readFile({ path, text }: ImportFile, options: YamlOptions): Found[] {
  if (/\.lua$/i.test(path)) return [readScript(path, text)];
  let manifests: YamlDocument[];
  try {
    manifests = readManifests(text, options);
  } catch (error) {
    return [{ from: path, name: '', reason: `It cannot be read: ${messageOf(error)}.` }];
  }
  if (manifests.length === 0) return [{ from: path, name: '', reason: 'It holds no objects.' }];
  const isAlone = manifests.length === 1;
  return manifests.flatMap((manifest) =>
    readObject(manifest, isAlone ? path : `${path}:${manifest.lineOf([])}`),
  );
}

function readScript(from: string, text: string): Found {
  const key = argoKeyOfPath(from);
  if (!key) return { from, name: '', reason: LAYOUT };
  // A checkout on Windows gives the same rule as any other.
  const script = text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  if (!script.trim()) return { from, name: argoNameOf(key, true), reason: 'The script is empty.' };
  return { from, object: bundledObjectOf(key, script) };
}

function readObject({ value: object, lineOf }: YamlDocument, from: string): Found[] {
  const kind = textAt(object, 'kind');
  const refuse = (reason: string): Found[] => [
    { from, name: textAt(object, 'metadata', 'name'), reason },
  ];
  if (kind === CUSTOMIZATIONS.kind) {
    if (isKubeObject(object)) return [{ from, object: withOutrankedScripts(object), lineOf }];
    const problem = headerProblem(object, CUSTOMIZATIONS, 'rule');
    const isOfMetadata = problem?.path?.[0] === 'metadata';
    return refuse(
      problem && isOfMetadata
        ? withLine(problem, { lineOf })
        : 'It needs a metadata.name, as text.',
    );
  }
  if (kind === 'ConfigMap') {
    const data = valueAt(object, 'data');
    const found = isRecord(data) ? readArgoConfigMap(data, from) : [];
    return found.length > 0 ? found : refuse('The ConfigMap has no Argo CD health scripts.');
  }
  const misspelt = Object.keys(isRecord(object) ? object : {}).find(isKindMisspelt);
  if (!kind && misspelt) {
    return refuse(
      `At line ${lineOf([misspelt])}, there is no field "${misspelt}". Did you mean "kind"?`,
    );
  }
  const wanted = `a ${CUSTOMIZATIONS.kind} or an argocd-cm ConfigMap`;
  return refuse(`It is not ${wanted}: ${kind ? `its kind is ${kind}` : 'it has no kind'}.`);
}

/** In so short a word, two swapped letters are more than `nearMiss` allows. */
function isKindMisspelt(key: string): boolean {
  return nearMiss(key, ['kind']) !== undefined || [...key].sort().join('') === 'dikn';
}
