import type { Health } from '@/lib/api/window';
import { healthOf, scaleOf } from '@/lib/interpreter/health-result';
import type { Outcome } from '@/lib/interpreter/script';
import { type Filter, oneOf } from '@/lib/query/filter';
import { type Packed } from '@/lib/storage/columns/packed';
import { pack } from '@/lib/storage/columns/packer';
import type { AddedColumn } from '@/lib/storage/enricher';
import { healthFrom, type Storage, type Value, type StoredRow } from '@/lib/storage/row';
import type { ScriptSet } from './script-set';

/** The fields that the evaluator writes to a row. */
const STORAGE = {
  health: 'shared',
  healthMessage: 'shared',
  replicas: 'number',
  cpuRequest: 'shared',
  memoryRequest: 'shared',
  /** The generation of the scripts that last ran on the row, or null if it is as it was ingested. */
  ruleGeneration: 'shared',
  /** The health that it was ingested with, so that deleting its rule needs no parsing. */
  builtInHealth: 'shared',
  builtInMessage: 'shared',
  failedRule: 'shared',
} satisfies Record<string, Storage>;

export type ResultFields = Record<keyof typeof STORAGE, Value>;

/** The `ruleGeneration` of a row that no script has seen in its present state. */
export const PENDING = 'pending';

/** The fields that a table shows. */
export const SHOWN_FIELDS = ['health', 'healthMessage', 'replicas', 'cpuRequest', 'memoryRequest'];

const WAITING: Health = { status: 'Unknown', message: 'Waiting for its rule' };

export const REPLICA_COLUMNS: AddedColumn[] = [
  { title: 'Replicas', type: 'number', field: 'replicas' },
];

/** The requests are those of one replica. */
export const REQUEST_COLUMNS: AddedColumn[] = [
  ...REPLICA_COLUMNS,
  { title: 'CPU Request', type: 'quantity', field: 'cpuRequest' },
  { title: 'Memory Request', type: 'quantity', field: 'memoryRequest' },
];

/** `outcomes` are those of the set's scripts, if they have been run. */
export function resultFields(
  builtIn: Health | null,
  { generation, scripts, health: healthScript, scale: scaleScript, withholdsHealth }: ScriptSet,
  outcomes: Outcome[] | undefined,
): ResultFields {
  let health = withholdsHealth ? null : builtIn;
  if (healthScript) health = outcomes ? healthOf(outcomes[0]!) : WAITING;
  const scale = scaleScript && outcomes && scaleOf(outcomes.at(-1)!);
  const kept = generation === null ? null : builtIn;
  return {
    health: health?.status ?? null,
    healthMessage: health?.message ?? null,
    replicas: scale?.replicas ?? null,
    cpuRequest: scale?.requests.cpu ?? null,
    memoryRequest: scale?.requests.memory ?? null,
    ruleGeneration: scripts.length > 0 && !outcomes ? PENDING : generation,
    builtInHealth: kept?.status ?? null,
    builtInMessage: kept?.message ?? null,
    failedRule: scripts.find((_, index) => outcomes?.[index]?.error)?.rule ?? null,
  };
}

export function packResults(rows: ResultFields[]): Record<string, Packed> {
  return Object.fromEntries(
    Object.entries(STORAGE).map(([id, storage]) => {
      const values = rows.map((row) => row[id as keyof ResultFields]);
      return [id, pack(storage, values)];
    }),
  );
}

/** A row's health as it would be without any rule. `read` gives a field of the row. */
export function builtInHealthOf(
  read: (field: keyof ResultFields) => Value | undefined,
): Health | null {
  return read('ruleGeneration')
    ? healthFrom(read('builtInHealth'), read('builtInMessage'))
    : healthFrom(read('health'), read('healthMessage'));
}

/** Whether the row's health is a placeholder, because its rule has not yet run on it. */
export function isHealthPending(row: StoredRow): boolean {
  return row.ruleGeneration === PENDING;
}

export const HEALTH_IS_PENDING: Filter = oneOf('ruleGeneration', [PENDING]);
