import type { ImportRequest, ImportFile, ImportReport } from '@/lib/api/features/interpreters';
import { CUSTOMIZATIONS, ruleOf } from '@/lib/api/features/rule';
import { LIMITS } from '@/lib/api/limits';
import { notFound } from '@/lib/config/config-store';
import type { Database } from '@/lib/database/database';
import { Documents } from '@/lib/database/documents';
import { importRules } from '@/lib/interpreter/import/apply';
import { exportRules } from '@/lib/interpreter/import/export';
import { databaseRuleStore } from '@/lib/interpreter/rules/store';
import { textAt, type KubeObject } from '@/lib/kube/object';
import { kindId } from '@/lib/kube/reference';
import { fetchCause, isUrl } from './gather';

/** Where the command imports rules to, and exports them from. */
export interface RuleKeeper {
  import(request: ImportRequest): Promise<ImportReport>;
  /** No name means every rule. */
  export(names: string[]): Promise<string>;
}

/** The rules of a running Fleetglass, through its routes. */
export function serverRules(server: string, token: string | undefined): RuleKeeper {
  if (!isUrl(server) || !URL.canParse(server)) {
    throw new Error(`--server must be a URL, such as http://127.0.0.1:7420, but is "${server}".`);
  }
  // The link that a server prints may be pasted whole, and its query is not to be shown.
  const { origin, pathname, searchParams } = new URL(server);
  const base = origin + pathname.replace(/\/+$/, '');
  const secret = token?.trim() || searchParams.get('token');
  if (!secret) throw new Error("--server needs that server's secret in FLEETGLASS_TOKEN.");
  if (/[^ -~]/.test(secret)) throw new Error('FLEETGLASS_TOKEN must be printable ASCII.');
  const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };

  async function ask(path: string, init: RequestInit = {}): Promise<Response> {
    const response = await fetch(base + path, { ...init, headers, redirect: 'manual' }).catch(
      (error: unknown) => {
        throw new Error(`Cannot reach ${base}: ${fetchCause(error)}.`);
      },
    );
    if (response.ok) return response;
    if (response.status === 401) throw new Error(`${base} does not accept FLEETGLASS_TOKEN.`);
    const message = textAt(await response.json().catch(() => undefined), 'error', 'message');
    throw new Error(message || `${base} answered ${response.status}. Is it a Fleetglass server?`);
  }

  return {
    async import({ files, id = new Date().toISOString(), ...options }) {
      const rest = { ...options, id };
      const room = LIMITS.requestBodyBytes - sizeOf({ ...rest, files: [] });
      const report: ImportReport = { id, written: rest.write, items: [] };
      for (const batch of batchesOf(files, room)) {
        const body = JSON.stringify({ ...rest, files: batch });
        const response = await ask('/api/interpret/import', { method: 'POST', body });
        report.items.push(...((await response.json()) as ImportReport).items);
      }
      return report;
    },
    async export(names) {
      const query = new URLSearchParams(names.map((name) => ['name', name]));
      return (await ask(`/api/interpret/export?${query}`)).text();
    },
  };
}

function batchesOf(files: ImportFile[], room: number): ImportFile[][] {
  const batches: ImportFile[][] = [];
  let left = 0;
  for (const file of files) {
    const size = sizeOf(file) + ','.length;
    if (size > room)
      throw new Error(`${file.path} is over the limit of 8 MiB for a request. Split it.`);
    if (size > left) {
      batches.push([]);
      left = room;
    }
    batches.at(-1)?.push(file);
    left -= size;
  }
  return batches;
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The rules of the embedded database, which a running server may have open too. */
export function databaseRules(database: Database): RuleKeeper {
  const documents = new Documents(database, kindId(CUSTOMIZATIONS));
  const all = (): KubeObject[] => documents.listAt(documents.latestSequence);
  return {
    import: (request) => importRules(request, databaseRuleStore(database), all().map(ruleOf)),
    async export(names) {
      if (names.length === 0) return exportRules(all());
      const objects = names.map((name) => {
        const object = documents.get(name);
        if (!object) throw notFound(name);
        return object;
      });
      return exportRules(objects);
    },
  };
}
