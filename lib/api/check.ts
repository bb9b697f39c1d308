import type * as z from 'zod';
import { ApiError } from './errors';

/** The input as the schema reads it, or an error that names the first parameter at fault. */
export function check<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  const { path, message } = issue;
  const subject = path.join('.') || 'The body';
  const sentence = /^[A-Z]/.test(message) ? `${subject}: ${message}.` : `${subject} ${message}.`;
  throw new ApiError(isOverLimit(issue) ? 'limit-exceeded' : 'bad-request', sentence);
}

/** Every `max` in a request's schema is a limit. A number too large to be an integer is just wrong. */
function isOverLimit(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'too_big') return issue.origin !== 'int';
  return issue.code === 'custom' && issue.params?.isLimit === true;
}
