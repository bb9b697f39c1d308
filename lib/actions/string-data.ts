import { isRecord, type KubeObject } from '@/lib/kube/object';

/** The Secret as its cluster would store it. */
export function withStringDataEncoded({ stringData, ...secret }: KubeObject): KubeObject {
  const encoded = Object.entries(isRecord(stringData) ? stringData : {})
    .filter(([, text]) => text !== null)
    .map(([key, text]) => [key, Buffer.from(String(text)).toString('base64')]);
  if (encoded.length === 0) return secret;
  const data = { ...(isRecord(secret.data) && secret.data), ...Object.fromEntries(encoded) };
  return { ...secret, data };
}
