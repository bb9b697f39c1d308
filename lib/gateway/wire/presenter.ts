import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';
import type { Projection } from '@/lib/storage/projection';
import { StatusError } from './status';
import { TableLayout } from './table';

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
    return this.form.as === 'Object' ? copy.json : Buffer.from(this.describe(copy).text);
  }

  /** The answer to a get, and the object of a watch event. */
  single(copy: Copy): Buffer {
    if (!this.table) return this.item(copy);
    const { text, resourceVersion = '' } = this.describe(copy);
    return Buffer.from(`${this.listHead({ resourceVersion })}${text}]}`);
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

  private describe({ json, cluster, projection }: Copy): {
    text: string;
    resourceVersion?: string;
  } {
    const whole = json.toString();
    const object = JSON.parse(whole) as KubeObject;
    const { metadata } = object;
    const partial = (): string =>
      JSON.stringify({ kind: 'PartialObjectMetadata', apiVersion: this.meta, metadata });
    if (!this.table) return { text: partial() };
    const { includeObject } = this.form;
    const included =
      includeObject === 'Object' ? whole : includeObject === 'None' ? 'null' : partial();
    const cells = JSON.stringify(this.table.cellsOf(object, cluster, projection));
    return {
      text: `{"cells":${cells},"object":${included}}`,
      resourceVersion: metadata.resourceVersion,
    };
  }
}
