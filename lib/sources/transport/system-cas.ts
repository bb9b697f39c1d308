import { existsSync, readFileSync } from 'node:fs';
import tls from 'node:tls';

/** Where Debian, Red Hat, SUSE and Alpine keep their bundles. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

let cas: string[] | undefined;

/** kubectl trusts the system's store, where companies put their own authority. Node does not. */
export function systemCas(): string[] {
  if (cas) return cas;
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [SSL_CERT_FILE || BUNDLES.find((path) => existsSync(path)), NODE_EXTRA_CA_CERTS];
  const bundles = files.flatMap((file) =>
    file && existsSync(file) ? [readFileSync(file, 'utf8')] : [],
  );
  // From Node 22.15 on, this also reads the stores of macOS and Windows.
  const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };
  cas = [...tls.rootCertificates, ...bundles, ...(getCACertificates?.('system') ?? [])];
  return cas;
}
