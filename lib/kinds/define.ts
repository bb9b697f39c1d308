import type { V1ObjectMeta, V1PodSpec } from '@kubernetes/client-node';
import type { Cell, ColumnType, Health } from '@/lib/api/window';
import type { KubeObject } from '@/lib/kube/object';
import { joinValues } from '@/lib/kube/values/value-list';
import { freeColumnId } from './column-id';
import { progressing, unknown } from './health';
import { healthTimeOf } from './health-time';
import type { ColumnRule, KindRules, Trait } from './rules';

/** A client type as it arrives in JSON: times are strings, and any field may be left out. */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? string extends keyof T
        ? T
        : { [Key in keyof T]?: Wire<T[Key]> }
      : T;

export interface WithMetadata {
  metadata?: Wire<V1ObjectMeta>;
}

export interface ColumnDefinition<T> {
  title: string;
  /** Defaults to `string`. */
  type?: ColumnType;
  wide?: boolean;
  unique?: boolean;
  read(object: T): Cell | undefined;
}

/**
 * Its functions may trust the kind's schema, because `defineKind` catches their errors for an
 * object that breaks it.
 */
export interface KindDefinition<T> {
  columns: ColumnDefinition<T>[];
  fields?: Record<string, (object: T) => string | number | boolean | undefined>;
  health?(object: T): Health | null;
  /**
   * When the object became unhealthy, if no condition says. Only this function gets its
   * managedFields.
   */
  since?(object: T): string | undefined;
  podSpec?(object: T): Wire<V1PodSpec> | undefined;
  addresses?(object: T): unknown[];
  traits?: Partial<Record<Trait, (object: T) => string | null>>;
  unread?: readonly string[];
}

export const AGE: ColumnDefinition<WithMetadata> = {
  title: 'Age',
  type: 'time',
  read: (object) => object.metadata?.creationTimestamp,
};

/** What the server shows for the built-in kinds that have no printer of their own. */
export const CREATED_AT: ColumnDefinition<WithMetadata> = { ...AGE, title: 'Created At' };

const asNumber = (value: unknown) => (Number.isFinite(value) ? (value as number) : null);
const asTime = (value: unknown) => (typeof value === 'string' && value !== '' ? value : null);
const asText = (value: unknown) => (typeof value === 'string' ? value : '');

const isAddress = (value: unknown, index: number, all: unknown[]): value is string =>
  typeof value === 'string' && value !== '' && value !== 'None' && all.indexOf(value) === index;

function guarded<T, Result>(read: (object: T) => Result, fallback: () => Result) {
  return (object: KubeObject): Result => {
    try {
      return read(object as T);
    } catch {
      return fallback();
    }
  };
}

function columnRules<T>(definitions: ColumnDefinition<T>[]): ColumnRule[] {
  const ids = new Set<string>();
  return definitions.map(({ read, type = 'string', ...column }) => {
    const id = freeColumnId(column.title, (candidate) => ids.has(candidate));
    ids.add(id);
    const asCell = type === 'number' ? asNumber : type === 'time' ? asTime : asText;
    const readCell = guarded<T, Cell>(
      (object) => asCell(read(object)),
      () => asCell(undefined),
    );
    return { id, type, ...column, read: readCell };
  });
}

function fieldRules<T>(definitions: KindDefinition<T>['fields'] = {}): KindRules['fields'] {
  // Without a prototype, a selector that names `constructor` finds no field.
  const fields: KindRules['fields'] = Object.create(null);
  for (const [name, read] of Object.entries(definitions)) {
    fields[name] = guarded<T, string>(
      (object) => String(read(object) ?? ''),
      () => '',
    );
  }
  return fields;
}

function imagesOf(spec: Wire<V1PodSpec> | undefined): string[] {
  const images: string[] = [];
  const add = ({ image }: { image?: string }) => {
    if (typeof image === 'string' && !images.includes(image)) images.push(image);
  };
  spec?.containers?.forEach(add);
  spec?.initContainers?.forEach(add);
  spec?.ephemeralContainers?.forEach(add);
  return images;
}

function healthOf<T extends WithMetadata>(kind: KindDefinition<T>, object: T): Health | null {
  const health = kind.health?.(object) ?? null;
  if (!health) return null;
  if (typeof health.message !== 'string') return { status: health.status, message: '' };
  const isLeaving = health.status === 'Healthy' && object.metadata?.deletionTimestamp;
  return isLeaving ? progressing('Terminating') : health;
}

/** Gives a definition the guarantees of KindRules: distinct ids, typed cells and no exceptions. */
export function defineKind<T extends WithMetadata>(kind: KindDefinition<T>): KindRules {
  const since = kind.since && guarded(kind.since, () => undefined);
  const { podSpec } = kind;
  // The list of images is quick to search, and the trait is quick to sort and group by.
  const traits = {
    ...kind.traits,
    ...(podSpec && { images: (object: T) => joinValues(imagesOf(podSpec(object))) }),
  };
  return {
    columns: columnRules(kind.columns),
    fields: fieldRules(kind.fields),
    unread: kind.unread ?? [],
    health: guarded<T, Health | null>(
      (object) => healthOf(kind, object),
      () => unknown('MalformedObject'),
    ),
    healthSince: (object, health, parseInFull) =>
      healthTimeOf(object, health?.message, () =>
        since && health?.status !== 'Healthy' ? since(parseInFull()) : undefined,
      ),
    images: guarded<T, string[]>(
      (object) => imagesOf(podSpec?.(object)),
      () => [],
    ),
    addresses: guarded<T, string[]>(
      (object) => kind.addresses?.(object).filter(isAddress) ?? [],
      () => [],
    ),
    traits: Object.fromEntries(
      Object.entries(traits).map(([name, read]) => [name, guarded(read, () => null)]),
    ),
  };
}
