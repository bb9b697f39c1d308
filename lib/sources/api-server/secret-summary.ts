import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { isKubeObject, isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';
import {
  canEmbedSecrets,
  holdsSecret,
  safeSecretMetadata,
  withoutSecretValues,
} from '@/lib/kube/secrets/secret';
import { mentionsSecret } from '@/lib/kube/secrets/secret-manifest';

/**
 * Secrets are asked for as a Table, whose rows hold the metadata, the type and the number of keys,
 * so that values do not even cross the network.
 */
export function secretAccept(verb: 'list' | 'watch'): string {
  const partial = verb === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  const forms = ['Table', partial].map((as) => `application/json;as=${as};g=meta.k8s.io;v=v1`);
  return [...forms, 'application/json'].join(',');
}

/** Reduces a Table, a Table row or a complete Secret to the summary that is cached. */
export function summarizeSecret(sent: unknown): unknown {
  const rows = valueAt(sent, 'rows');
  const row: unknown = Array.isArray(rows) ? rows[0] : sent;
  const cells = valueAt(row, 'cells');
  const secret = Array.isArray(cells) ? valueAt(row, 'object') : row;
  if (!isKubeObject(secret)) return undefined;

  const metadata = safeSecretMetadata(secret.metadata);
  if (Array.isArray(cells)) return { metadata, type: cells[1], keyCount: cells[2] };
  const keyCount = isRecord(secret.data) ? Object.keys(secret.data).length : undefined;
  return { metadata, type: secret.type, keyCount };
}

/**
 * Whether an object's JSON contains a Secret. It is parsed only if the word "Secret" occurs in it.
 */
export function embedsSecret(kind: GroupResource, json: Buffer, parsed?: KubeObject): boolean {
  if (!canEmbedSecrets(kind) || !mentionsSecret(json)) return false;
  return holdsSecret(parsed ?? (JSON.parse(json.toString()) as KubeObject));
}

/** The JSON of an object without the values of the Secrets in it. Its integers stay exact. */
export function withoutSecretsInJson(json: Buffer): Buffer {
  const object = parseLosslessJson(json.toString()) as KubeObject;
  return Buffer.from(stringifyLosslessJson(withoutSecretValues(object)));
}
