import { allows, type Grants } from '@/lib/access/scope';
import type { Cell } from '@/lib/api/window';
import { foldCase, matchesGlob, type Glob } from '@/lib/kube/glob';
import type { StoredRow } from '@/lib/storage/row';
import type { LookUp } from './field';

/** Holds if the field's value passes or, for a list such as labels, if any of its values does. */
export interface FieldTest {
  type: 'test';
  field: string;
  test(value: Cell): boolean;
  /** As in a `Field`. The test then gets the other object's value. */
  lookUp?: LookUp;
  /** A shortcut: no value passes but these. */
  only?: readonly string[];
  /** A shortcut: `test` is no more than a match of any of these, with letter case folded. */
  globs?: readonly Glob[];
  /** A shortcut: no value passes unless, with letter case folded, it has all pieces of one of these. */
  containing?: readonly Glob[];
  /** A shortcut: every label with this key passes, and no other. */
  labelKey?: string;
}

export type Filter =
  | FieldTest
  | { type: 'all'; filters: Filter[] }
  | { type: 'any'; filters: Filter[] }
  | { type: 'not'; filter: Filter }
  | { type: 'scope'; scope: Grants };

export function not(filter: Filter, isNegated = true): Filter {
  return isNegated ? { type: 'not', filter } : filter;
}

export function anyOf(filters: Filter[]): Filter {
  return filters.length === 1 ? filters[0]! : { type: 'any', filters };
}

export function oneOf(field: string, only: readonly string[]): FieldTest {
  const allowed = new Set<Cell>(only);
  return { type: 'test', field, only, test: (value) => allowed.has(value) };
}

export function testOf(field: string, test: FieldTest['test']): FieldTest {
  return { type: 'test', field, test };
}

export function globTest(field: string, patterns: readonly Glob[]): FieldTest {
  const globs = patterns.map((glob) => glob.map(foldCase));
  const test = (value: Cell): boolean => {
    const text = foldCase(`${value ?? ''}`);
    return globs.some((glob) => matchesGlob(glob, text));
  };
  return { type: 'test', field, globs, test };
}

/** What a filter means, for one row. `scan` gives the same answers for a whole table. */
export function matches(filter: Filter, row: StoredRow): boolean {
  switch (filter.type) {
    case 'all':
      for (const one of filter.filters) if (!matches(one, row)) return false;
      return true;
    case 'any':
      for (const one of filter.filters) if (matches(one, row)) return true;
      return false;
    case 'not':
      return !matches(filter.filter, row);
    case 'scope':
      return allows(filter.scope, row.cluster, row.namespace);
    case 'test': {
      const value = row[filter.field] ?? null;
      if (filter.lookUp) return filter.test(filter.lookUp(row.cluster, `${value ?? ''}`));
      return typeof value === 'object' && value ? value.some(filter.test) : filter.test(value);
    }
  }
}
