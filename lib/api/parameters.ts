import * as z from 'zod';
import { isPathSegment } from '@/lib/kube/reference';
import { LIMITS } from './limits';

export const required = (what: string): z.ZodString =>
  z.string({ error: `is required: ${what}` }).min(1, `is required: ${what}`);

export const kind = required('a name that kubectl takes, such as "pods" or "deployments.apps"');
export const cluster = required("a context's name");

export const queryText = z
  .string()
  .refine((text) => new TextEncoder().encode(text).length <= LIMITS.queryBytes, {
    error: 'is over the limit of 4 KiB',
    params: { isLimit: true },
  })
  .default('');

/** Words that must all be found. Each costs a pass over what is searched. */
export const queryWords = queryText.refine(
  (text) => text.split(/\s+/).filter(Boolean).length <= LIMITS.queryTerms,
  { error: `is over the limit of ${LIMITS.queryTerms} words`, params: { isLimit: true } },
);

export const count = z.coerce
  .number({ error: 'must be a number' })
  .int('must be a whole number')
  .min(0, 'must not be negative');

/** A parameter that may be repeated. */
export const list = z
  .union([z.string().transform((one) => [one]), z.array(z.string())])
  .default([]);

/** A parameter that is repeated for each key. */
export const keys = (most: number): typeof list =>
  list.refine((given) => given.length <= most, {
    error: `is over the limit of ${most} keys`,
    params: { isLimit: true },
  });

/** Text in a query string, and a boolean in a JSON body. */
export const yesOrNo = z
  .union([z.boolean(), z.stringbool()], { error: 'must be true or false' })
  .default(false);

/** Text that becomes one segment of a path on a cluster. */
export const segment = (text: z.ZodString): z.ZodString =>
  text.refine(isPathSegment, 'cannot be "." or "..", or contain "/" or "%"');

/** One object. `namespace` is empty for a cluster-scoped one. */
export const objectRequest = z.object({
  cluster,
  kind,
  namespace: segment(z.string()).default(''),
  name: segment(required("the object's name")),
});

export type ObjectRequest = z.output<typeof objectRequest>;

export const noParameters = z.object({});

/** Seconds to wait for clusters that are still syncing, for field paths and for first usage. */
export const wait = count.max(60, 'is over the limit of 60 seconds');
