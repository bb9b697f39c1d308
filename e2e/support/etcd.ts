import { freePort } from './ports';
import type { Supervisor } from './supervisor';

export interface Etcd {
  url: string;
  put(key: string, value: string): Promise<void>;
  /** Throws if there is no such key. */
  delete(key: string): Promise<void>;
  /** Discards all history before the present revision. */
  compact(): Promise<void>;
}

interface Reply {
  header: { revision: string };
  deleted?: string;
}

const base64 = (text: string) => Buffer.from(text).toString('base64');

export async function startEtcd(supervisor: Supervisor, program: string): Promise<Etcd> {
  const url = `http://127.0.0.1:${await freePort()}`;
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
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
  await supervisor.start(program, flags, () => revision().then(Boolean));

  return {
    url,
    async put(key, value) {
      await call('put', { key: base64(key), value: base64(value) });
    },
    async delete(key) {
      const { deleted } = await call('deleterange', { key: base64(key) });
      if (!Number(deleted)) throw new Error(`etcd has no key ${key}`);
    },
    async compact() {
      await call('compaction', { revision: await revision(), physical: true }).catch((error) => {
        if (!String(error).includes('has been compacted')) throw error;
      });
    },
  };
}
