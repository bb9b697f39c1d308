import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { KeyPair } from '@/e2e/support/certificates';
import { freePort } from '@/e2e/support/ports';
import type { Daemon, Supervisor } from './supervisor';

export interface Etcd {
  url: string;
  /** With `tls`: where it demands a client certificate. */
  secureUrl: string;
  put(key: string, value: string | Buffer): Promise<void>;
  /** Writes the entries in as few transactions as etcd allows. */
  putAll(entries: [key: string, value: string | Buffer][]): Promise<void>;
  entriesUnder(prefix: string): Promise<[key: string, value: Buffer][]>;
  /** Deletes the keys in as few transactions as etcd allows, and ignores those that are gone. */
  deleteAll(keys: string[]): Promise<void>;
  /** Deletes all keys with the prefix in one revision. */
  deleteUnder(prefix: string): Promise<void>;
  revision(): Promise<string>;
  /** The sum of etcd's own metrics whose name and labels match. */
  metric(pattern: RegExp): Promise<number>;
  watchers(): Promise<number>;
  /** Kills it, and starts one without any data at the same address. */
  replace(): Promise<void>;
  /** Copies the data, and returns a function that restarts etcd on that copy. */
  backUp(): Promise<() => Promise<void>>;
  /** Throws if there is no such key. */
  delete(key: string): Promise<void>;
  /** Discards all history before this revision, or before the present one. */
  compact(before?: string): Promise<void>;
}

interface Reply {
  header: { revision: string };
  deleted?: string;
  kvs?: { key: string; value?: string }[];
}

const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64');

/** The prefix ends with a slash. */
const under = (prefix: string) => ({
  key: base64(prefix),
  range_end: base64(`${prefix.slice(0, -1)}0`),
});

/** Under etcd's limits of 128 operations and 1.5 MiB. */
const OPERATIONS_AT_ONCE = 128;
const BYTES_AT_ONCE = 1e6;

export async function startEtcd(
  supervisor: Supervisor,
  program: string,
  tls?: KeyPair & { ca: string },
): Promise<Etcd> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const secureUrl = tls ? `https://127.0.0.1:${await freePort()}` : '';
  const peerUrl = `http://127.0.0.1:${await freePort()}`;

  async function call(method: string, body: object): Promise<Reply> {
    const response = await fetch(`${url}/v3/kv/${method}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`etcd refused ${method}: ${await response.text()}`);
    return response.json();
  }
  const revision = async () => (await call('range', { key: base64('/') })).header.revision;

  const flags = [
    '--unsafe-no-fsync',
    `--listen-client-urls=${[url, secureUrl].filter(Boolean)}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
  if (tls) {
    flags.push(
      '--client-cert-auth',
      `--cert-file=${supervisor.write('etcd-cert.pem', tls.cert)}`,
      `--key-file=${supervisor.write('etcd-key.pem', tls.key)}`,
      `--trusted-ca-file=${supervisor.write('etcd-ca.pem', tls.ca)}`,
    );
  }
  let folders = 0;
  const newFolder = (): string => join(supervisor.folder, `etcd-${folders++}`);
  let data = newFolder();
  const start = (): Promise<Daemon> =>
    supervisor.start(program, [...flags, `--data-dir=${data}`], () => revision().then(Boolean));
  let daemon = await start();

  async function restartOn(folder: string): Promise<void> {
    await daemon.kill();
    await rm(data, { recursive: true });
    data = folder;
    daemon = await start();
  }

  async function metric(pattern: RegExp): Promise<number> {
    const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
    const found = lines.filter((line) => !line.startsWith('#') && pattern.test(line));
    if (found.length === 0) throw new Error(`etcd has no metric ${pattern}`);
    return found.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  return {
    url,
    secureUrl,
    revision,
    metric,
    watchers: () => metric(/^etcd_debugging_mvcc_watcher_total/),
    replace: () => restartOn(newFolder()),
    async backUp() {
      const copy = newFolder();
      // The files of a stopped process are as a crash would leave them, which etcd recovers from.
      daemon.signal('SIGSTOP');
      await cp(data, copy, { recursive: true, filter: (file) => !file.endsWith('.tmp') }).finally(
        () => daemon.signal('SIGCONT'),
      );
      return () => restartOn(copy);
    },
    async putAll(entries) {
      for (let at = 0; at < entries.length;) {
        const success = [];
        for (let bytes = 0; at < entries.length && success.length < OPERATIONS_AT_ONCE; at++) {
          const [key, value] = entries[at]!;
          bytes += value.length;
          if (bytes > BYTES_AT_ONCE && success.length > 0) break;
          success.push({ request_put: { key: base64(key), value: base64(value) } });
        }
        await call('txn', { success });
      }
    },
    async entriesUnder(prefix) {
      const { kvs = [] } = await call('range', under(prefix));
      return kvs.map(({ key, value = '' }) => [
        `${Buffer.from(key, 'base64')}`,
        Buffer.from(value, 'base64'),
      ]);
    },
    async deleteAll(keys) {
      const deletions = keys.map((key) => ({ request_delete_range: { key: base64(key) } }));
      while (deletions.length > 0)
        await call('txn', { success: deletions.splice(0, OPERATIONS_AT_ONCE) });
    },
    async deleteUnder(prefix) {
      await call('deleterange', under(prefix));
    },
    async put(key, value) {
      await call('put', { key: base64(key), value: base64(value) });
    },
    async delete(key) {
      const { deleted } = await call('deleterange', { key: base64(key) });
      if (!Number(deleted)) throw new Error(`etcd has no key ${key}`);
    },
    async compact(before) {
      await call('compaction', { revision: before ?? (await revision()), physical: true }).catch(
        (error) => {
          if (!String(error).includes('has been compacted')) throw error;
        },
      );
    },
  };
}
