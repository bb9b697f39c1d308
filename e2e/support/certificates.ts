import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findExecutable, run } from './commands';

/** In PEM, named as the options of node:tls name them. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Ca {
  /** The CA's own certificate, in PEM. */
  cert: string;
  /** Valid for exactly these host names and IP addresses. */
  issueServer(names: string[]): Promise<KeyPair>;
  /** Kubernetes reads the user from the common name and the groups from the organizations. */
  issueClient(user: string, groups?: string[]): Promise<KeyPair>;
}

/** Long enough for a fleet that a developer leaves running. */
const VALID_DAYS = '365';

export function generateKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return privateKey.export({ type: 'sec1', format: 'pem' }).toString();
}

function subjectOf(commonName: string, organizations: string[] = []): string {
  const escape = (text: string) => text.replace(/[\\/+]/g, '\\$&');
  return [...organizations.map((name) => `/O=${escape(name)}`), `/CN=${escape(commonName)}`].join(
    '',
  );
}

/** Without an issuer the certificate signs itself. Nothing stays on disk. */
async function issue(subject: string, extensions: string[], issuer?: KeyPair): Promise<KeyPair> {
  const openssl = findExecutable('openssl');
  if (!openssl) throw new Error('Test certificates need the openssl command. Install OpenSSL.');
  const key = generateKey();
  const files = {
    'key.pem': key,
    'request.cnf': '[req]\ndistinguished_name=subject\n[subject]\n',
    'extensions.cnf': extensions.join('\n'),
    ...(issuer && { 'issuer.pem': issuer.cert, 'issuer-key.pem': issuer.key }),
  };
  const signer = issuer
    ? ['-CA', 'issuer.pem', '-CAkey', 'issuer-key.pem']
    : ['-signkey', 'key.pem'];

  const cwd = await mkdtemp(join(tmpdir(), 'fleetglass-certificate-'));
  try {
    for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, name), content);
    const request = await run(
      openssl,
      ['req', '-new', '-utf8', '-config', 'request.cnf', '-key', 'key.pem', '-subj', subject],
      { cwd },
    );
    const serial = `0x${randomBytes(16).toString('hex')}`;
    const terms = ['-days', VALID_DAYS, '-set_serial', serial, '-extfile', 'extensions.cnf'];
    const cert = await run(openssl, ['x509', '-req', '-sha256', ...signer, ...terms], {
      cwd,
      stdin: request,
    });
    return { cert, key };
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

export async function createCa(): Promise<Ca> {
  const own = await issue(subjectOf(`Fleetglass test CA ${randomBytes(4).toString('hex')}`), [
    'basicConstraints=critical,CA:TRUE',
    'keyUsage=critical,keyCertSign',
  ]);
  return {
    cert: own.cert,
    issueServer(names) {
      const alternatives = names.map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`).join(',');
      const extensions = ['extendedKeyUsage=serverAuth', `subjectAltName=${alternatives}`];
      return issue(subjectOf('Fleetglass test server'), extensions, own);
    },
    issueClient: (user, groups) =>
      issue(subjectOf(user, groups), ['extendedKeyUsage=clientAuth'], own),
  };
}
