import type { Column } from '@/lib/api/window';
import { rulesFor } from '@/lib/kinds';
import { freeColumnId } from '@/lib/kinds/column-id';
import type { AddedColumn } from '@/lib/storage/enricher';
import type { Projection } from '@/lib/storage/projection';
import { cellField, selectorField } from '@/lib/storage/row';

export interface TableColumn {
  column: Column;
  /** The field of the table that holds its cells. */
  field: string;
  /** A CRD has no type for quantities, so any of its strings may be one. */
  isCustom: boolean;
}

/** What a query may name in one kind. */
export interface KindSchema {
  namespaced: boolean;
  columns: TableColumn[];
  /** From a field selector's path to the table's field. */
  selectorFields: Map<string, string>;
}

/** Clusters may serve a kind at different versions, or with different CRDs. This is their union. */
export function mergeSchemas(
  projections: Projection[],
  added: readonly AddedColumn[] = [],
): KindSchema {
  const columns: TableColumn[] = [];
  const namespaced = projections.some(({ served }) => served.namespaced);
  const selectorFields = new Map([
    ['metadata.name', 'name'],
    ['metadata.namespace', 'namespace'],
  ]);
  const isTaken = (id: string): boolean => columns.some(({ column }) => column.id === id);

  const distinct = new Map(projections.map((one) => [JSON.stringify(one), one]));
  for (const { served, custom } of distinct.values()) {
    const rules = rulesFor(served, custom);
    for (const rule of rules.columns) {
      const field = cellField(rule).id;
      if (columns.some((known) => known.field === field)) continue;
      const id = isTaken(rule.id) ? freeColumnId(rule.title, isTaken) : rule.id;
      const column = { id, title: rule.title, type: rule.type, ...(rule.wide && { wide: true }) };
      columns.push({ column, field, isCustom: custom !== undefined });
    }
    for (const path of Object.keys(rules.fields)) selectorFields.set(path, selectorField(path).id);
  }
  for (const { title, type, field } of added) {
    const column = { id: freeColumnId(title, isTaken), title, type };
    columns.push({ column, field, isCustom: false });
  }
  return { namespaced, columns, selectorFields };
}
