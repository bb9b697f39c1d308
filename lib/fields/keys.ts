import type { KeyCoverage } from '@/lib/api/coverage';
import { USES, USING_KINDS } from '@/lib/api/values/keys';
import type { Caches } from '@/lib/cache/cache-set';
import { isPath } from '@/lib/formats/keys';
import { BUILT_IN_RULES } from '@/lib/kinds';
import type { Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { type Filter, testOf } from '@/lib/query/filter';
import type { KeyProvider } from '@/lib/query/keys';
import type { LiveReader } from '@/lib/query/reader';
import type { ValueSource } from '@/lib/query/value-source';
import { asQuantity, type ViewColumn } from '@/lib/query/view-column';
import { FieldColumns, type FieldContext, fieldOfKey } from './field-columns';
import { checkPath } from './path-rules';

/** The kinds that `uses:` takes, with the other names by which they are known. */
const USED_KINDS = {
  ConfigMap: ['configmap', 'configmaps', 'cm'],
  Secret: ['secret', 'secrets'],
  ServiceAccount: ['serviceaccount', 'serviceaccounts', 'sa'],
  PersistentVolumeClaim: ['persistentvolumeclaim', 'persistentvolumeclaims', 'pvc', 'claim'],
};

/** Gives every kind's queries field paths, and `uses`. */
export function fieldKeys(caches: Caches, context: FieldContext): KeyProvider {
  const byLog = new WeakMap<object, FieldColumns>();
  caches.addEnricher((kind) => {
    byLog.set(kind.store.log, new FieldColumns(kind, context));
    return byLog.get(kind.store.log);
  });
  return ({ reader }) =>
    (key): ViewColumn | undefined => {
      if (key === USES) checkUser(reader.kind.id);
      else if (isPath(key)) checkPath(key, reader.kind.id);
      else return undefined;
      return {
        column: { id: key, title: key === USES ? 'Uses' : key, type: 'string' },
        field: { id: fieldOfKey(key) },
        isList: true,
        source: sourceOf(key, reader, byLog.get(reader.objectLog)),
        ...(key === USES ? { expand: expandReference } : { measure: asQuantity }),
      };
    };
}

/** A custom kind may be a workload too, with a pod template in the usual place. */
function checkUser(kind: string): void {
  if (USING_KINDS.includes(kind) || !BUILT_IN_RULES.has(kind)) return;
  throw new ParseError(
    `"uses" is for pods, workloads, Ingresses and ServiceAccounts, and not for ${kind}.`,
    0,
  );
}

function expandReference([first = '', ...rest]: Glob, position: number): Glob {
  if (first === '' && rest.length > 0) return [first, ...rest];
  const [, typed = '', name = ''] = /^([^/]*)\/(.*)$/.exec(first) ?? [];
  const kind = Object.entries(USED_KINDS).find(([, names]) => names.includes(typed.toLowerCase()));
  if (kind && (name || rest.length > 0)) return [`${kind[0]}/${name}`, ...rest];
  const kinds = Object.keys(USED_KINDS).join(', ');
  throw new ParseError(`Write uses:KIND/NAME, where the kind is one of ${kinds}.`, position);
}

function sourceOf(key: string, reader: LiveReader, columns: FieldColumns | undefined): ValueSource {
  const field = fieldOfKey(key);
  return {
    key,
    known: testOf(field, (values) => values !== null),
    revision: () => columns?.revision ?? 0,
    start() {
      if (reader.clusters.some((name) => reader.scope.namespacesIn(name)))
        columns?.want(key, () => reader.select());
    },
    gaps: () => gapsOf(key, reader, columns),
  };
}

/** Only the caller's own rows count, so that the answer says nothing of any others. */
function gapsOf(key: string, reader: LiveReader, columns: FieldColumns | undefined): KeyCoverage[] {
  const field = fieldOfKey(key);
  const isUnread: Filter = { ...testOf(field, (values) => values === null), only: [] };
  const slots = reader.select();
  const unread = columns?.isRead(key) ? undefined : reader.select(isUnread);
  if (unread?.length) {
    const clusters = reader.countBy({ id: 'cluster' }, unread).map(([name]) => `${name}`);
    const message = `${key} is being read from the cached objects`;
    const total = slots.length;
    return [
      {
        key,
        reason: 'ReadingField',
        message,
        clusters: clusters.sort(),
        done: total - unread.length,
        total,
      },
    ];
  }
  if (key === USES) return [];
  const column = reader.sharedColumn(field);
  const searched = columns?.mayHaveValues(key) ? slots.length : 0;
  for (let index = 0; index < searched; index++) if (column.read(slots[index]!)) return [];
  const message = `No object in view has the field ${key}.`;
  return [{ key, reason: 'FieldNotFound', message, clusters: [] }];
}
