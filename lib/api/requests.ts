import * as z from 'zod';
import { LIMITS } from './limits';
import {
  cluster,
  count,
  keys,
  kind,
  list,
  queryText,
  queryWords,
  required,
  wait,
} from './parameters';

/** What chooses rows. `cluster` and `namespace` are exact names; none means all. */
export const selection = z.object({
  kind,
  q: queryText,
  labelSelector: queryText,
  fieldSelector: queryText,
  cluster: list,
  namespace: list,
});

const layout = selection.extend({
  sort: queryText,
  /** Label keys to add as columns, separated by commas. */
  labelColumns: queryText,
  /** Field paths to add as columns, or other keys such as `node-label:KEY`, `zone` and `cpu`. */
  fieldColumns: keys(LIMITS.labelColumns + LIMITS.pathsPerRequest),
});

export const windowRequest = layout.extend({
  offset: count.default(0),
  limit: count.max(LIMITS.windowRows, 'is over the limit of 1,000 rows in a window').default(100),
});

export const rowsRequest = windowRequest.extend({
  watch: z.stringbool({ error: 'must be true or false' }).default(false),
  wait: wait.default(0),
});

export const exportRequest = layout.extend({
  /** The ids of the columns to write, separated by commas. None means all. */
  columns: queryText,
});

export const completionsRequest = selection.extend({
  key: required('a key of q, such as "ns", "status" or "label"'),
  prefix: queryText,
});

export const clusterActionRequest = z.object({
  cluster,
  action: z.enum(['pause', 'resume', 'sign-in', 'retry']),
});

export const instanceRequest = z.object({
  controller: required("a controller's name"),
  cluster,
  crd: required("a CRD's name"),
});

export const eventTypesRequest = z.object({
  /** Words, each of which must be part of some field. */
  q: queryWords,
  cluster: list,
  namespace: list,
});

export type Selection = z.output<typeof selection>;
export type LayoutRequest = z.output<typeof layout>;
export type WindowRequest = z.output<typeof windowRequest>;
export type RowsRequest = z.output<typeof rowsRequest>;
export type ExportRequest = z.output<typeof exportRequest>;
export type CompletionsRequest = z.output<typeof completionsRequest>;
export type ClusterActionRequest = z.output<typeof clusterActionRequest>;
export type EventTypesRequest = z.output<typeof eventTypesRequest>;

/** A window's request as a client writes it, with defaults left out. */
export type WindowParameters = Pick<WindowRequest, 'kind'> & Partial<WindowRequest>;
