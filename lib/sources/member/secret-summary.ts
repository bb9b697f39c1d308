import { isKubeObject, isRecord, valueAt } from '@/lib/kube/object';
import { safeSecretMetadata } from '@/lib/kube/secret';

/**
 * Secrets are asked for as a Table, whose rows hold the metadata, the type and the number of keys,
 * so that values do not even cross the network.
 */
export function secretAccept(verb: 'list' | 'watch'): string {
  const partial = verb === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  const forms = ['Table', partial].map((as) => `application/json;as=${as};g=meta.k8s.io;v=v1`);
  return [...forms, 'application/json'].join(',');
}

/** What is kept of a Secret, from a Table, one of its rows, or a server that sent it whole. */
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
