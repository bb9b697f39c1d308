import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { messageOf } from '@/lib/api/errors';
import type { Settings } from '@/lib/runtime/settings/definitions';
import { readTextFile } from '@/lib/sources/files';

export interface ServingCertificate {
  cert: string;
  key: string;
  /** The last certificate of the chain, if it is its own issuer. Clients must be told to trust it. */
  root: string | undefined;
}

/** Undefined if the server speaks plain HTTP. Throws an error that names the files. */
export function readServingCertificate({
  tlsCert,
  tlsKey,
}: Settings): ServingCertificate | undefined {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new Error('--tls-cert and --tls-key go together.');
  const cert = readTextFile(tlsCert);
  const key = readTextFile(tlsKey);
  try {
    createSecureContext({ cert, key });
    const last = new X509Certificate(cert.slice(cert.lastIndexOf('-----BEGIN CERTIFICATE-----')));
    return { cert, key, root: last.issuer === last.subject ? last.toString() : undefined };
  } catch (error) {
    const cause = (error as { reason?: string }).reason ?? messageOf(error);
    throw new Error(`${tlsCert} and ${tlsKey} are not a PEM certificate and its key: ${cause}.`);
  }
}
