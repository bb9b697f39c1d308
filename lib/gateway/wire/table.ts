import type { Cell } from '@/lib/api/window';
import { mergeSchemas, type TableColumn } from '@/lib/cache/kind-schema';
import { rulesFor } from '@/lib/kinds';
import type { ColumnRule } from '@/lib/kinds/rules';
import type { KubeObject } from '@/lib/kube/object';
import { humanDuration } from '@/lib/kube/values/duration';
import type { Projection } from '@/lib/storage/projection';
import { cellField } from '@/lib/storage/row';

interface Definition {
  name: string;
  type: string;
  format: string;
  description: string;
  priority: number;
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

  /** A column that this cluster's CRD lacks is empty. */
  cellsOf(object: KubeObject, cluster: string, projection: Projection): Cell[] {
    if (!this.rules.has(projection)) {
      const own = rulesFor(projection.served, projection.custom).columns;
      const ruleOf = ({ field }: TableColumn) => own.find((rule) => cellField(rule).id === field);
      this.rules.set(projection, this.columns.map(ruleOf));
    }
    const isCustom = projection.custom !== undefined;
    const cells = this.rules
      .get(projection)!
      .map((rule) => (rule ? print(rule, object, isCustom) : null));
    return this.arrange<Cell>(object.metadata.name, cluster, cells);
  }

  private arrange<Item>(name: Item, cluster: Item, rest: Item[]): Item[] {
    const clusters = this.hasClusterColumn ? [cluster] : [];
    return this.isNameLast ? [...clusters, ...rest, name] : [name, ...clusters, ...rest];
  }
}

function print({ read, type, title }: ColumnRule, object: KubeObject, isCustom: boolean): Cell {
  const cell = read(object);
  if (cell === null) return isCustom ? null : title === 'Age' ? '<unknown>' : '<none>';
  const isInstant = type === 'time' || (type === 'duration' && /^\d{4}-/.test(`${cell}`));
  const isAge = isInstant && (isCustom || title !== 'Created At');
  return isAge ? humanDuration(Date.now() - Date.parse(`${cell}`)) : cell;
}
