import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { kind, list } from '@/lib/api/parameters';

export const fieldsRequest = z.object({
  kind,
  /** The beginning of a field path, or a dot and some letters of a field at any depth. */
  prefix: z
    .string()
    .max(LIMITS.pathCharacters, `is over the limit of ${LIMITS.pathCharacters} characters`)
    .regex(/^(\.|$)/, 'must begin with a dot, as in ".spec.node"')
    .default(''),
  cluster: list,
  namespace: list,
});

export type FieldsRequest = z.output<typeof fieldsRequest>;

/** `any` is a field whose type the schema leaves open, and that no sampled object has. */
export type FieldType = 'object' | 'string' | 'number' | 'boolean' | 'any';

export interface FieldInfo {
  /** The path of a list ends in `[*]`, and the rest then describes its items. */
  path: string;
  type: FieldType;
  /** The first sentence that the schema has on it, or ''. */
  description: string;
  /** The beginning of a value in a sampled object. */
  example: string | null;
  /** Whether a sampled object has it. If none does, an object outside the sample still may. */
  isSeen: boolean;
}

export interface Fields {
  kind: string;
  /** The best match first. */
  items: FieldInfo[];
  /** While it is `loading`, or if there is `none`, the items come from the sample alone. */
  schema: 'read' | 'loading' | 'none';
  /** How many objects were looked at. */
  sampled: number;
  coverage: Coverage;
}
