import { endOfValue, membersOf } from './json-members';
import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';
import type { Projection } from '@/lib/storage/projection';
import { StatusError } from './status';
import { type TableRow, TableLayout } from './table';

export interface ListMetadata {
  resourceVersion: string;
  continue?: string;
  remainingItemCount?: number;
}

/** An object as the gateway sends it, with where it is from. */
export interface Copy {
  json: Buffer;
  cluster: string;
  projection: Projection;
  row?: TableRow;
}

export interface Form {
  as: 'Object' | 'Table' | 'PartialObjectMetadata';
  /** The version of meta.k8s.io. */
  version: string;
  includeObject: string;
}

/** The first of the accepted forms that is JSON. A client that prefers protobuf reads that too. */
export function formOf(accept: string | undefined, query: URLSearchParams): Form {
  const includeObject = query.get('includeObject') || 'Metadata';
  if (!['None', 'Metadata', 'Object'].includes(includeObject)) {
    throw new StatusError(400, 'includeObject must be None, Metadata or Object');
  }
  for (const clause of (accept || '*/*').split(',')) {
    const [type, ...parameters] = clause.split(';').map((part) => part.trim());
    if (!['application/json', 'application/*', '*/*'].includes(type!)) continue;
    const { as = 'Object', v: version = 'v1' } = Object.fromEntries(
      parameters.map((one) => one.split('=')),
    );
    const single = (as as string).replace(/List$/, '');
    if (single === 'Object' || single === 'Table' || single === 'PartialObjectMetadata') {
      return { as: single, version, includeObject };
    }
  }
  if (accept?.includes('application/vnd.kubernetes.protobuf')) return formOf(undefined, query);
  throw new StatusError(406, 'only application/json is served');
}

/** Whether more than its metadata and columns is shown of an object. */
export function showsWholeObject({ as, includeObject }: Form): boolean {
  return as === 'Object' || (as === 'Table' && includeObject === 'Object');
}

/** Writes objects and lists of one kind in one form. */
export class Presenter {
  private readonly table: TableLayout | undefined;
  private readonly meta: string;

  constructor(
    readonly form: Form,
    private readonly served: ServedResource,
    projections: Projection[],
    isMerged: boolean,
  ) {
    const known = projections.length > 0 ? projections : [{ served }];
    this.table = form.as === 'Table' ? new TableLayout(known, isMerged) : undefined;
    this.meta = `meta.k8s.io/${form.version}`;
  }

  /** Items follow, with commas between them, and then `]}`. */
  listHead(metadata: ListMetadata): string {
    const { kind, apiVersion } = this.type;
    const head = this.table
      ? { kind, apiVersion, metadata, columnDefinitions: this.table.definitions, rows: [] }
      : { kind: `${kind}List`, apiVersion, metadata, items: [] };
    return JSON.stringify(head).slice(0, -2);
  }

  item(copy: Copy): Buffer {
    return this.form.as === 'Object' ? copy.json : Buffer.from(this.describe(copy));
  }

  /** An item of a Table with no more of its metadata than kubectl prints. */
  briefItem(row: TableRow, cluster: string, projection: Projection): string {
    const { name, namespace } = row;
    const labels = row.labels.map((label) => {
      const at = label.indexOf('=');
      return [label.slice(0, at), label.slice(at + 1)];
    });
    const metadata = {
      name,
      namespace: namespace || undefined,
      labels: Object.fromEntries(labels),
    };
    const object = { kind: 'PartialObjectMetadata', apiVersion: this.meta, metadata };
    return JSON.stringify({ cells: this.table!.cellsOfRow(row, cluster, projection), object });
  }

  /** The answer to a get, and the object of a watch event. */
  single(copy: Copy): Buffer {
    if (!this.table) return this.item(copy);
    const object = JSON.parse(copy.json.toString()) as KubeObject;
    const { resourceVersion = '' } = object.metadata;
    return Buffer.from(`${this.listHead({ resourceVersion })}${this.describe(copy, object)}]}`);
  }

  bookmark(metadata: ListMetadata & { annotations?: Record<string, string> }): Buffer {
    return Buffer.from(
      this.table ? `${this.listHead(metadata)}]}` : JSON.stringify({ ...this.type, metadata }),
    );
  }

  private get type(): { kind: string; apiVersion: string } {
    const { form, served, meta } = this;
    if (form.as === 'Object') return { kind: served.kind, apiVersion: apiVersionOf(served) };
    return { kind: form.as, apiVersion: meta };
  }

  private describe({ json, cluster, projection, row }: Copy, object?: KubeObject): string {
    const partial = (): string => {
      const { valueStart } = membersOf(json, 0, 'metadata').at(-1)!;
      const metadata = json.toString('utf8', valueStart, endOfValue(json, valueStart));
      return `{"kind":"PartialObjectMetadata","apiVersion":${JSON.stringify(this.meta)},"metadata":${metadata}}`;
    };
    if (!this.table) return partial();
    const { includeObject } = this.form;
    const included =
      includeObject === 'Object' ? json.toString() : includeObject === 'None' ? 'null' : partial();
    const cells = row
      ? this.table.cellsOfRow(row, cluster, projection)
      : this.table.cellsOf(
          object ?? (JSON.parse(json.toString()) as KubeObject),
          cluster,
          projection,
        );
    return `{"cells":${JSON.stringify(cells)},"object":${included}}`;
  }
}
