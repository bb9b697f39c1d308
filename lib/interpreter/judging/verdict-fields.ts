import type { Health, HealthStatus } from '@/lib/api/window';
import type { AddedColumn } from '@/lib/cache/kind-schema';
import type { Outcome } from '@/lib/interpreter/script';
import { healthOf, scaleOf } from '@/lib/interpreter/verdict';
import { pack, type Packed } from '@/lib/storage/columns/packed';
import { AWAITED, type Storage, type Value } from '@/lib/storage/row';
import type { Table } from '@/lib/storage/table';
import type { Duty } from './duty';

/** The fields that judging writes to a row. */
const STORAGE = {
  health: 'shared',
  healthMessage: 'shared',
  replicas: 'number',
  cpuRequest: 'shared',
  memoryRequest: 'shared',
  /** The stamp of the duty that the row was judged under; none if it is as it was ingested. */
  judgedUnder: 'shared',
  /** The health that it was ingested with, which returns when its rule goes. */
  nativeHealth: 'shared',
  nativeMessage: 'shared',
  failedRule: 'shared',
} satisfies Record<string, Storage>;

export type VerdictFields = Record<keyof typeof STORAGE, Value>;

/** A change to any other is no change to a table on screen. */
export const SHOWN_FIELDS = ['health', 'healthMessage', 'replicas', 'cpuRequest', 'memoryRequest'];

const WAITING: Health = { status: 'Unknown', message: 'Waiting for its rule' };

export const REPLICA_COLUMNS: AddedColumn[] = [
  { title: 'Replicas', type: 'number', field: 'replicas' },
];

/** Of one replica. */
export const REQUEST_COLUMNS: AddedColumn[] = [
  ...REPLICA_COLUMNS,
  { title: 'CPU Request', type: 'quantity', field: 'cpuRequest' },
  { title: 'Memory Request', type: 'quantity', field: 'memoryRequest' },
];

/** `outcomes` are those of the duty's scripts, if they have been run. */
export function verdictFields(
  native: Health | null,
  { stamp, scripts, health: healthScript, scale: scaleScript, withholdsHealth }: Duty,
  outcomes: Outcome[] | undefined,
): VerdictFields {
  let health = withholdsHealth ? null : native;
  if (healthScript) health = outcomes ? healthOf(outcomes[0]!) : WAITING;
  const scale = scaleScript && outcomes && scaleOf(outcomes.at(-1)!);
  const kept = stamp === null ? null : native;
  return {
    health: health?.status ?? null,
    healthMessage: health?.message ?? null,
    replicas: scale?.replicas ?? null,
    cpuRequest: scale?.requests.cpu ?? null,
    memoryRequest: scale?.requests.memory ?? null,
    judgedUnder: scripts.length > 0 && !outcomes ? AWAITED : stamp,
    nativeHealth: kept?.status ?? null,
    nativeMessage: kept?.message ?? null,
    failedRule: scripts.find((_, index) => outcomes?.[index]?.error)?.rule ?? null,
  };
}

export function packVerdicts(rows: VerdictFields[]): Record<string, Packed> {
  return Object.fromEntries(
    Object.entries(STORAGE).map(([id, storage]) => {
      const values = rows.map((row) => row[id as keyof VerdictFields]);
      return [id, pack(storage, values)];
    }),
  );
}

export function healthFrom(status: Value | undefined, message: Value | undefined): Health | null {
  return status ? { status: status as HealthStatus, message: `${message ?? ''}` } : null;
}

export function shownHealthAt(table: Table, slot: number): Health | null {
  return healthFrom(table.health.read(slot), table.column('healthMessage')?.read(slot));
}

export function nativeHealthAt(table: Table, slot: number): Health | null {
  const read = (id: keyof VerdictFields): Value | undefined => table.column(id)?.read(slot);
  return read('judgedUnder')
    ? healthFrom(read('nativeHealth'), read('nativeMessage'))
    : shownHealthAt(table, slot);
}
