import { createHash } from 'node:crypto';
import { OPERATION_NAMES, type Purpose } from '@/lib/api/features/interpreter-operations';
import { objectOf, ruleOf } from '@/lib/api/features/rule';
import { textAt, type KubeObject } from '@/lib/kube/object';

/** `TIME DIGEST`: the import that wrote the rule, and what the rule said then. */
const IMPORTED = 'fleetglass.io/imported';

/** Where an export keeps a script that Karmada would refuse as the second for its operation. */
export function outrankedAnnotation(operation: Purpose): string {
  return `fleetglass.io/outranked-${operation}`;
}

export function withImportMark(object: KubeObject, id: string): KubeObject {
  const annotations = { ...object.metadata.annotations, [IMPORTED]: `${id} ${digestOf(object)}` };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export function withoutImportMark(object: KubeObject): KubeObject {
  return withoutAnnotations(object, [IMPORTED]);
}

/** The id of the import that wrote the rule, unless someone has edited it since. */
export function importOf(object: KubeObject): string | undefined {
  const [id, digest] = textAt(object, 'metadata', 'annotations', IMPORTED).split(' ');
  return digest && digest === digestOf(object) ? id : undefined;
}

/** An exported rule as it was before the export. */
export function withOutrankedScripts(object: KubeObject): KubeObject {
  const scripts = OPERATION_NAMES.map((operation) => [
    operation,
    textAt(object, 'metadata', 'annotations', outrankedAnnotation(operation)),
  ]).filter(([, script]) => script);
  if (scripts.length === 0) return object;
  const rule = ruleOf(object);
  const { metadata } = withoutAnnotations(object, OPERATION_NAMES.map(outrankedAnnotation));
  return objectOf(
    { ...rule, scripts: { ...Object.fromEntries(scripts), ...rule.scripts } },
    metadata,
  );
}

function withoutAnnotations(object: KubeObject, keys: string[]): KubeObject {
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(
    ([key]) => !keys.includes(key),
  );
  const annotations = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function digestOf(object: KubeObject): string {
  return createHash('sha256')
    .update(JSON.stringify(ruleOf(object)))
    .digest('hex')
    .slice(0, 12);
}
