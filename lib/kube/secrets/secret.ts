import { isRecord, LAST_APPLIED, type KubeObject, type ObjectMeta } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';
import { isEncoded } from './encoded';
import { HIDDEN_MANIFEST, isSecretManifest, isSecretPatch } from './secret-manifest';

/** The field of a Secret's values, in JSON, escaped JSON, YAML, a URL or as Go prints it. */
const VALUES_FIELD =
  /(?:\\*["']|%22)(?:data|stringData)(?:\\*["']|%22)\s*(?::|%3A)|(?:^|[{[,\s])(?:data|stringData):/im;

/** OpenShift repeats a pull secret's token here. */
const TOKEN_COPY = 'openshift.io/token-secret.value';

/** A longer annotation is unlikely to be a note, and may hold the values in an unknown encoding. */
const LONGEST_ANNOTATION = 1024;

/** The placeholder for a value that is not shown. */
export const HIDDEN = '(hidden)';

export function isSecretKind({ group, resource }: GroupResource): boolean {
  return group === '' && resource === 'secrets';
}

/** Custom resources can embed manifests. A CRD only quotes them in its descriptions. */
export function canEmbedSecrets({ group }: { group: string }): boolean {
  return group.includes('.') && group !== 'apiextensions.k8s.io';
}

/** Whether an annotation of a Secret may repeat its values, in whatever encoding. */
export function mayCopyValues(key: string, value: string): boolean {
  if (key === LAST_APPLIED || key === TOKEN_COPY) return true;
  return value.length > LONGEST_ANNOTATION || VALUES_FIELD.test(value) || isEncoded(value);
}

/** A Secret's metadata without the annotations that may repeat its values. */
export function safeSecretMetadata<Meta extends Pick<ObjectMeta, 'annotations'>>(
  metadata: Meta,
): Meta {
  const { annotations, ...rest } = metadata;
  const kept = Object.entries(annotations ?? {}).filter(
    ([key, value]) => !mayCopyValues(key, String(value)),
  );
  return kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : (rest as Meta);
}

function isCoreSecret({ kind, apiVersion = 'v1' }: Record<string, unknown>): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** True for a Secret with values, and false for a reference to a Secret. */
export function isSecretObject(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && isCoreSecret(value) && [value.data, value.stringData].some(isRecord);
}

/** Whether the object is or embeds a Secret, even one whose values have been hidden. */
export function holdsSecret(object: KubeObject): boolean {
  if (isCoreSecret(object)) return true;
  const { apiVersion = '' } = object;
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return canEmbedSecrets({ group }) && containsSecret(object);
}

/**
 * Replaces each value of a Secret with an empty string, also in Secrets that the object embeds, as
 * a Karmada Work does. An object without a Secret is returned unchanged.
 */
export function withoutSecretValues(object: KubeObject): KubeObject {
  if (!holdsSecret(object)) return object;
  const hidden = isCoreSecret(object) ? blankSecret(object) : (blankEmbedded(object) as KubeObject);
  return { ...hidden, metadata: safeSecretMetadata(object.metadata) };
}

function containsSecret(value: unknown): boolean {
  if (typeof value === 'string') return isSecretManifest(value);
  if (typeof value !== 'object' || value === null) return false;
  return isSecretObject(value) || isSecretPatch(value) || Object.values(value).some(containsSecret);
}

function blankEmbedded(value: unknown): unknown {
  if (typeof value === 'string') return isSecretManifest(value) ? HIDDEN_MANIFEST : value;
  if (isSecretObject(value)) return blankSecret(value);
  if (isSecretPatch(value)) return { ...value, patch: blankPatch(value.patch) };
  return mapChildren(value, blankEmbedded);
}

/** A patch is a text, or a list of operations of which only the values are hidden. */
function blankPatch(patch: unknown): unknown {
  const hide = (value: unknown): unknown =>
    typeof value === 'string' ? HIDDEN_MANIFEST : mapChildren(value, hide);
  if (!Array.isArray(patch)) return hide(patch);
  return patch.map((one: unknown) =>
    isRecord(one) && 'value' in one ? { ...one, value: hide(one.value) } : one,
  );
}

function blankSecret(secret: Record<string, unknown>): Record<string, unknown> {
  const blank = (value: unknown): unknown =>
    typeof value === 'object' && value !== null ? mapChildren(value, blank) : '';
  const { data, stringData, metadata } = secret;
  return {
    ...secret,
    ...(isRecord(metadata) && { metadata: safeSecretMetadata(metadata) }),
    ...(isRecord(data) && { data: blank(data) }),
    ...(isRecord(stringData) && { stringData: blank(stringData) }),
  };
}

function mapChildren(value: unknown, change: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, change(child)]));
}
