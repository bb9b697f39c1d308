import * as z from 'zod';
import { kind, list, queryText } from './parameters';

export const readableRequest = z.object({ kind, q: queryText, cluster: list, namespace: list });

export type ReadableRequest = z.output<typeof readableRequest>;

/** Where the caller may list a kind now. A cluster in which they may list nothing is left out. */
export interface Readable {
  clusters: { name: string; namespaces: 'all' | string[] }[];
}
