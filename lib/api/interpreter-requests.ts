import * as z from 'zod';
import { isRecord } from '@/lib/kube/object';
import { PURPOSES } from './interpreter-operations';

const object = z.custom<Record<string, unknown>>(isRecord, 'must be an object');
const name = z.string({ error: "is required: a rule's name" });
const flag = z.stringbool({ error: 'must be true or false' }).default(false);

export const ruleRequest = z.object({ name });

export const saveRuleRequest = ruleRequest.extend({
  /** A rule that already has this name is a conflict. */
  create: flag,
});

export const deleteRuleRequest = ruleRequest.extend({ resourceVersion: z.string().optional() });

/** No name means every rule. */
export const exportRulesRequest = z.object({
  name: z.union([z.string().transform((one) => [one]), z.array(z.string())]).default([]),
});

/** An object, or its YAML or JSON text. */
const pasted = z.union([object, z.string()], { error: 'must be an object, or YAML text' });

export const trialRequest = z.object({
  operation: z.enum(PURPOSES, { error: `must be one of ${PURPOSES.join(', ')}` }),
  script: z.string({ error: 'is required: the Lua text' }),
  openLibs: z.boolean().default(false),
  /** Without one, the script is only checked. */
  object: pasted.optional(),
  observed: pasted.optional(),
  replicas: z.int32('must be a whole number').optional(),
  /** As text: a list, or one document for each item. */
  statusItems: z.union([z.array(object), z.string()]).optional(),
});

/** `rule` is a ResourceInterpreterCustomization. */
export const previewRequest = z.object({ rule: object });

export const importRequest = z.object({
  files: z.array(z.object({ path: z.string(), text: z.string() })).min(1, 'must not be empty'),
  write: z.boolean().default(false),
  /** Makes several requests one import. It is the time of the request unless given. */
  id: z.iso.datetime({ error: 'must be an RFC 3339 time in UTC' }).optional(),
  /**
   * By name, the version of each rule that the plan was to replace. With this, a rule that someone
   * has changed or added since the plan is refused.
   */
  replacing: z.record(z.string(), z.string()).optional(),
});

export const removeImportRequest = z.object({
  id: z.string({ error: "is required: the id in the import's answer" }),
});

export type TrialRequest = z.output<typeof trialRequest>;
export type TrialParameters = z.input<typeof trialRequest>;
export type ImportRequest = z.output<typeof importRequest>;
