import type * as z from 'zod';
import { ApiError } from './errors';

/** The input as the schema reads it, or an error that names the first parameter at fault. */
export function check<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const subject = path.join('.') || 'The body';
  const sentence = /^[A-Z]/.test(message) ? `${subject}: ${message}.` : `${subject} ${message}.`;
  throw new ApiError(message.includes('the limit') ? 'limit-exceeded' : 'bad-request', sentence);
}
