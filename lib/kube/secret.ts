import { isRecord, LAST_APPLIED, type KubeObject, type ObjectMeta } from './object';
import type { GroupResource } from './reference';

/** Tools other than kubectl, such as kapp, also keep a copy of the manifest in an annotation. */
const MANIFEST_COPY = /"(data|stringData)"\s*:|^\s*(data|stringData):/m;

/** OpenShift repeats a pull secret's token here. */
const TOKEN_COPY = 'openshift.io/token-secret.value';

export function isSecretKind({ group, resource }: GroupResource): boolean {
  return group === '' && resource === 'secrets';
}

/** A Secret's metadata without the annotations that repeat its values. */
export function safeSecretMetadata(metadata: ObjectMeta): ObjectMeta {
  const { annotations, ...rest } = metadata;
  const kept = Object.entries(annotations ?? {}).filter(
    ([key, value]) => key !== LAST_APPLIED && key !== TOKEN_COPY && !MANIFEST_COPY.test(value),
  );
  return kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : rest;
}

/** The Secret with its keys, and an empty string for each value. */
export function withoutSecretValues(secret: KubeObject): KubeObject {
  const hidden: KubeObject = { ...secret, metadata: safeSecretMetadata(secret.metadata) };
  delete hidden.stringData;
  if (isRecord(secret.data)) {
    hidden.data = Object.fromEntries(Object.keys(secret.data).map((key) => [key, '']));
  }
  return hidden;
}
