import { POD_IMAGE, POD_RESOURCES } from '@/lib/api/values/keys';
import { type Cell, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { type Amounts, readAmounts } from '@/lib/kinds/amounts';
import { ParseError } from '@/lib/kube/parse-error';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import { usualSpelling } from '@/lib/kube/values/image';
import { joinValues } from '@/lib/kube/values/value-list';
import { traitField } from '@/lib/storage/row';
import { asNumber, labelColumnOf, type ViewColumn } from './view-column';

const text = (id: string, title: string, field = id): ViewColumn => ({
  column: { id, title, type: 'string' },
  field: { id: field },
});

const IMAGE: ViewColumn = {
  column: POD_IMAGE,
  field: traitField('images'),
  isList: true,
  spell: usualSpelling,
  fieldsWith: (image) => ({ images: [image], [traitField('images').id]: joinValues([image]) }),
};

const ADDRESS: ViewColumn = {
  ...text('address', 'Address'),
  field: { id: 'addresses', present: (spaced) => joinValues(`${spaced}`.split(' ').slice(1, -1)) },
  isList: true,
  fieldsWith: (address) => ({ addresses: ` ${address} ` }),
};

const NAMESPACE = text('namespace', 'Namespace');

/** The keys that every kind has, as columns. */
const OF_EVERY_KIND = new Map([
  ...[
    text('cluster', 'Cluster'),
    NAMESPACE,
    text('name', 'Name'),
    text('uid', 'UID'),
    text('health', 'Health'),
    text('reason', 'Reason', 'healthMessage'),
    text('owner', 'Owner'),
    text('workload', 'Workload'),
    IMAGE,
    ADDRESS,
  ].map((view) => [view.column.id, view] as const),
  ['ns', NAMESPACE],
]);

const RESOURCES = POD_RESOURCES.map((column): ViewColumn => {
  const [name, bound] = column.id.split('-') as [keyof Amounts, string];
  const present = (stored: Cell): Cell => readAmounts(stored as string | null)[name] || null;
  return { column, field: { id: traitField(`${bound}s`).id, present }, measure: asNumber };
});

/** The columns that a kind's table has after those of kubectl. */
export function extraColumnsOf(kind: string): ViewColumn[] {
  return kind === 'pods' ? [IMAGE, ...RESOURCES] : [];
}

/** The label's key in a column's id such as `label:app`. Throws a ParseError if it is not valid. */
export function labelKeyIn(id: string, prefix: string): string | undefined {
  if (!id.startsWith(prefix)) return undefined;
  const key = id.slice(prefix.length);
  const problem = labelKeyProblem(key);
  if (problem) throw new ParseError(problem, prefix.length);
  return key;
}

/** The keys whose values every row has without being asked. */
export function standardKey(kind: string, id: string): ViewColumn | undefined {
  const labelKey = labelKeyIn(id, LABEL_COLUMN_PREFIX);
  if (labelKey !== undefined) return labelColumnOf(labelKey);
  return OF_EVERY_KIND.get(id) ?? extraColumnsOf(kind).find(({ column }) => column.id === id);
}
