import * as z from 'zod';
import { parseDuration } from '@/lib/kube/values/duration';
import { parseQuantity } from '@/lib/kube/values/quantity';

export interface Definition<Value = unknown> {
  /** `value` takes one argument, `list` may be repeated, and `switch` takes none. */
  form: 'value' | 'list' | 'switch';
  argument?: string;
  help: string;
  schema: z.ZodType<Value>;
  /** A relative value starts from the working folder, or in the config file from the file's. */
  isPath?: boolean;
}

export const text = z.string({ error: 'must be text' }).min(1, 'must not be empty');
export const texts = z.array(text, { error: 'must be text or a list of text' }).default([]);
export const flag = z.stringbool({ error: 'must be true or false' }).default(false);

export function wholeNumber(least: number, most: number): z.ZodType<number, string> {
  const error = `must be a whole number from ${least} to ${most}`;
  return z
    .string({ error })
    .regex(/^\d+$/, error)
    .transform(Number)
    .pipe(z.number().min(least, error).max(most, error));
}

export const namespaceName = text.regex(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  'is not a namespace name',
);

export const namespaceNames = z.array(namespaceName, {
  error: 'must be a list of namespace names',
});

/** A list of one may be written without its brackets. */
export function asList(value: unknown): unknown {
  return typeof value === 'string' ? [value] : value;
}

/** A Kubernetes quantity, which may end in B. One below the minimum most likely lacks its unit. */
export function size(leastMegabytes: number): z.ZodType<number, string> {
  const error = `must be a size of at least ${leastMegabytes}M, such as 800M or 4Gi`;
  return text
    .transform((written) => parseQuantity(written.replace(/ ?([MGT]i?)B?$/, '$1')) ?? 0)
    .pipe(z.number().min(leastMegabytes * 1e6, error));
}

export const duration = text
  .transform((written) => parseDuration(written) ?? 0)
  .pipe(z.number().min(60_000, 'must be a duration of at least 1m, such as 6h or 7d'));
