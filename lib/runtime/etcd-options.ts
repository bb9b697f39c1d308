import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import type { EtcdOptions } from '@/lib/clusters/providers/etcd';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import { fileCause, readTextFile } from '@/lib/sources/files';
import { toSourceError } from '@/lib/sources/source-error';
import { flagOf, type Settings } from './settings/definitions';

const FILES = ['etcdCacert', 'etcdCert', 'etcdKey'] as const;

/** Undefined without `--etcd`. Throws an error that names the flag, where they cannot work. */
export function etcdOptionsOf(settings: Settings): EtcdOptions | undefined {
  const { etcd: endpoints, etcdLayout: template, etcdCacert, etcdCert, etcdKey } = settings;
  const given = FILES.filter((name) => settings[name] !== undefined);
  if (endpoints.length === 0) {
    const stray = template ? 'etcdLayout' : given[0];
    if (stray) throw new Error(`--${flagOf(stray)} needs --etcd.`);
    return undefined;
  }
  if (!template) {
    throw new Error(
      '--etcd needs --etcd-layout, such as /registry/{resource}/clusters/{cluster} or /{cluster}/{resource}.',
    );
  }
  const plain = endpoints.find((url) => url.startsWith('http:'));
  if (given[0] && plain)
    throw new Error(`--${flagOf(given[0])} needs https, but --etcd is ${plain}.`);
  if (!etcdCert !== !etcdKey) throw new Error('--etcd-cert and --etcd-key go together.');

  const [ca, cert, key] = FILES.map((name) => {
    try {
      return settings[name] && readTextFile(settings[name]);
    } catch (error) {
      throw new Error(`--${flagOf(name)}: ${fileCause(error)}.`);
    }
  });
  try {
    if (etcdCacert) new X509Certificate(ca!);
  } catch {
    throw new Error(`--etcd-cacert: ${etcdCacert} is not a PEM certificate.`);
  }
  try {
    if (etcdCert) createSecureContext({ cert: cert || '-', key: key || '-' });
  } catch (error) {
    const cause = toSourceError(error).message;
    throw new Error(`${etcdCert} and ${etcdKey} are not a PEM certificate and its key: ${cause}.`);
  }
  return {
    endpoints,
    template,
    timings: DEFAULT_TIMINGS,
    caFile: etcdCacert,
    certificateFile: etcdCert,
    keyFile: etcdKey,
  };
}
