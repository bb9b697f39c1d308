import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { onAbort } from '@/lib/async/lifetime';
import type { SimulatedCluster } from '@/lib/demo/simulator';

/** The fields of a context's own cluster and user entries. */
export interface ContextSpec {
  cluster: Record<string, unknown>;
  user?: Record<string, unknown>;
  namespace?: string;
}

export interface Scratch {
  folder: string;
  /** Replaces the file in one step, making folders as needed, and returns its path. */
  write(name: string, content: string | Uint8Array, mode?: number): string;
}

/** A folder that is removed when the signal aborts. */
export function scratchFolder(signal: AbortSignal): Scratch {
  const folder = mkdtempSync(join(tmpdir(), 'fleetglass-test-'));
  onAbort(signal, () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return {
    folder,
    write(name, content, mode = 0o600) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.tmp`, content, { mode });
      renameSync(`${path}.tmp`, path);
      return path;
    },
  };
}

/** Each context's cluster and user entries are named after it, or `entryName` if that is given. */
export function kubeconfigOf(contexts: Record<string, ContextSpec>, entryName?: string): string {
  const all = Object.entries(contexts).map(([context, spec]) => {
    return { context, name: entryName ?? context, ...spec };
  });
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: all.map(({ name, cluster }) => ({ name, cluster })),
    users: all.map(({ name, user = {} }) => ({ name, user })),
    contexts: all.map(({ context, name, namespace }) => ({
      name: context,
      context: { cluster: name, user: name, namespace },
    })),
  };
  return stringify(config, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
}

export function contextOf({ url, token }: SimulatedCluster): ContextSpec {
  return { cluster: { server: url }, user: { token } };
}

export function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
