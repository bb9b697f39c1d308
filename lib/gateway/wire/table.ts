import type { Cell } from '@/lib/api/window';
import { mergeSchemas, type TableColumn } from '@/lib/cache/kind-schema';
import { rulesFor } from '@/lib/kinds';
import type { ColumnRule } from '@/lib/kinds/rules';
import type { KubeObject } from '@/lib/kube/object';
import { humanDuration } from '@/lib/kube/values/duration';
import { cellOf } from '@/lib/query/view-column';
import { storedCell, type Projection } from '@/lib/storage/projection';
import { cellField } from '@/lib/storage/row';

interface Definition {
  name: string;
  type: string;
  format: string;
  description: string;
  priority: number;
}

/** What the store has of an object for a Table, without unpacking it. */
export interface TableRow {
  namespace: string;
  name: string;
  /** Each is `key=value`. */
  labels: readonly string[];
  /** By the field that holds them. */
  cells: Record<string, Cell>;
}

function define(name: string, more: Partial<Definition> = {}): Definition {
  return { name, type: 'string', format: '', description: '', priority: 0, ...more };
}

/** The columns that an API server prints for a kind, and for the fleet the cluster's name too. */
export class TableLayout {
  readonly definitions: Definition[];
  private readonly columns: TableColumn[];
  private readonly rules = new Map<Projection, (ColumnRule | undefined)[]>();
  /** Events alone have their name last, and only in the wide form. */
  private readonly isNameLast: boolean;

  constructor(
    projections: Projection[],
    private readonly hasClusterColumn: boolean,
  ) {
    const { resource, group } = projections[0]!.served;
    this.isNameLast = resource === 'events' && (group === '' || group === 'events.k8s.io');
    this.columns = mergeSchemas(projections).columns;
    this.definitions = this.arrange(
      define('Name', { format: 'name', priority: this.isNameLast ? 1 : 0 }),
      define('Cluster'),
      this.columns.map(({ column: { title, type, wide } }) =>
        define(title, { type: type === 'number' ? 'number' : 'string', priority: wide ? 1 : 0 }),
      ),
    );
  }

  /** The cells of an object for which there is no row, such as one in a watch event. */
  cellsOf(object: KubeObject, cluster: string, projection: Projection): Cell[] {
    return this.printed(object.metadata.name, cluster, projection, (rule) =>
      storedCell(rule, object),
    );
  }

  cellsOfRow({ name, cells }: TableRow, cluster: string, projection: Projection): Cell[] {
    return this.printed(name, cluster, projection, (_, field) => cells[field] ?? null);
  }

  /** A column that this cluster's CRD lacks is empty. */
  private printed(
    name: string,
    cluster: string,
    projection: Projection,
    read: (rule: ColumnRule, field: string) => Cell,
  ): Cell[] {
    if (!this.rules.has(projection)) {
      const own = rulesFor(projection.served, projection.custom).columns;
      const ruleOf = ({ field }: TableColumn) => own.find((rule) => cellField(rule).id === field);
      this.rules.set(projection, this.columns.map(ruleOf));
    }
    const isCustom = projection.custom !== undefined;
    const cells = this.rules
      .get(projection)!
      .map((rule, at) =>
        rule ? print(rule, read(rule, this.columns[at]!.field), isCustom) : null,
      );
    return this.arrange<Cell>(name, cluster, cells);
  }

  private arrange<Item>(name: Item, cluster: Item, rest: Item[]): Item[] {
    const clusters = this.hasClusterColumn ? [cluster] : [];
    return this.isNameLast ? [...clusters, ...rest, name] : [name, ...clusters, ...rest];
  }
}

/** `cell` is as the store holds it, where a time is in milliseconds. */
function print(column: ColumnRule, cell: Cell, isCustom: boolean): Cell {
  const { type, title } = column;
  if (cell === null || Number.isNaN(cell))
    return isCustom ? null : title === 'Age' ? '<unknown>' : '<none>';
  if (type === 'time' && !isCustom && title === 'Created At') return cellOf({ column }, cell);
  if (type === 'time') return humanDuration(Date.now() - Number(cell));
  const isRunning = type === 'duration' && /^\d{4}-/.test(`${cell}`);
  return isRunning ? humanDuration(Date.now() - Date.parse(`${cell}`)) : cell;
}
