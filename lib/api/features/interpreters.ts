import * as z from 'zod';
import type { ClusterCoverage, Coverage } from '@/lib/api/coverage';
import type { Health, HealthStatus } from '@/lib/api/window';
import { type KubeObject, isRecord } from '@/lib/kube/object';
import {
  type Operation,
  type Purpose,
  type Results,
  type ScriptProblem,
  PURPOSES,
} from './interpreter-operations';
import type { Target } from './rule';

/** Where the rules are kept, and how current they are. */
export interface RuleHome extends Pick<ClusterCoverage, 'state' | 'message' | 'since'> {
  /** The hub's context, or null for the embedded database. */
  hub: string | null;
  /** True once the first list has completed. Until then there are no items. */
  synced: boolean;
  /** Why nothing can be saved, or '' if it can. */
  refusal: string;
}

export interface InterpreterInfo {
  name: string;
  resourceVersion: string;
  target: Target;
  operations: Purpose[];
  /** The id of the import that wrote it, unless it has been edited since. */
  importedAt?: string;
  /** Operations for which another rule ranks higher. */
  shadowed: { operation: Purpose; by: string }[];
  /** Why it could not be saved as it is, or ''. Only a hub can hold such a rule. */
  problem: string;
  /** Why it applies to no kind of the fleet, or '' if it does. */
  note: string;
  /** The ids of the fleet's kinds that it applies to. */
  kinds: string[];
  /** How many cached objects it applies to. A kind is cached from its first request. */
  objects: number;
  /** For how many of them one of its scripts fails now. */
  errors: number;
  lastError: string;
  /**
   * The figures are left at zero, because the caller may not list all objects that the rule applies
   * to.
   */
  isWithheld?: boolean;
  calls: number;
  /** Null before the first call. */
  millisecondsPerCall: number | null;
  /**
   * One of its scripts hit the time or memory limit three times. Saving or resuming the rule runs
   * it again.
   */
  suspended: boolean;
}

export interface JudgingProgress {
  kind: string;
  done: number;
  total: number;
}

/** The answer of `/api/interpreters`, and the value of the `interpreters` topic. */
export interface InterpreterList {
  home: RuleHome;
  /** In name order. */
  items: InterpreterInfo[];
  /** Kinds whose objects are being evaluated again. */
  judging: JudgingProgress[];
  /** Kinds that are not built into Kubernetes and have no rule, once for each version read. */
  unruled: { kind: string; target: Target; clusters: number }[];
  /** The clusters in which the registries leave out a kind that has a rule, so it is not counted. */
  uncached: Coverage['clusters'];
  shards?: Coverage['shards'];
}

export interface Revision {
  /** Counted from one for each name. */
  revision: number;
  at: string;
  /** This was the rule's deletion, and `object` is its last state. */
  deleted: boolean;
  object: KubeObject;
}

/** Newest first. */
export interface RevisionList {
  items: Revision[];
}

/** One operation's answer for one object. */
export interface Interpretation {
  /** The rules whose scripts gave the result. It is empty for the native interpreter. */
  rules: string[];
  results?: Results;
  error?: ScriptProblem;
}

/** The answer of `/api/interpret/object`. An operation that nothing answers is left out. */
export interface ObjectInterpretation {
  health: Health | null;
  healthBy: { source: 'customization' | 'argocd' | 'native' | 'convention'; rule?: string };
  operations: Partial<Record<Operation, Interpretation>>;
}

/** The answer of `/api/interpret/run`. */
export interface Trial {
  /** The script would be refused: it does not compile, or lacks its function. */
  problem?: ScriptProblem;
  /** It failed on this object. */
  error?: ScriptProblem;
  results?: Results;
  /** What a row would show, for a health script. */
  health?: Health | null;
  /** What it gave to `print`. */
  printed: string[];
  milliseconds: number;
}

export interface PreviewRow {
  /** The kind's id. */
  kind: string;
  cluster: string;
  namespace: string;
  name: string;
  before: Health | null;
  after: Health | null;
}

/** One line of `/api/interpret/preview`. Each replaces the one before. */
export interface Preview {
  /**
   * `stopped`: the draft hit the time or memory limit three times, and the remaining objects were
   * not tried.
   */
  state: 'syncing' | 'running' | 'done' | 'stopped';
  judged: number;
  total: number;
  /** Objects whose status would change, by the new one. Each has its first 200 rows. */
  changes: { to: HealthStatus | null; count: number; rows: PreviewRow[] }[];
  /** Errors of any script that takes one object, by message, each with its first object. */
  failures: (ScriptProblem & { operation: Purpose; count: number; row: PreviewRow })[];
  /** Operations of the draft for which another rule would rank higher. */
  shadowed: InterpreterInfo['shadowed'];
  /** The kinds that were tried, each with its coverage. */
  kinds: { kind: string; coverage: Coverage }[];
  /** Kinds that a wildcard matches, but that were too many to start caching. */
  untriedKinds: string[];
}

export interface ImportFile {
  /** With `/` between its parts. The folders above `health.lua` name its group and kind. */
  path: string;
  text: string;
}

export interface ImportItem {
  /** '' for what was refused before it had a name. */
  name: string;
  /** The file that it came from, with a line or key where the file has several. */
  from: string;
  action: 'add' | 'replace' | 'unchanged' | 'refuse';
  /** Why it is refused. */
  reason?: string;
  /** The scripts of other rules that it outranks, and its own that another rule outranks. */
  warnings?: string[];
  target?: Target;
  operations?: Purpose[];
  /** The version of the rule that it replaces. */
  resourceVersion?: string;
}

/** The answer of `/api/interpret/import`: the plan, or with `write` what was done. */
export interface ImportReport {
  /** The time of the import, by which it can be removed. */
  id: string;
  written: boolean;
  items: ImportItem[];
}

/** The names of the rules that removing an import has deleted, and of those that it has put back. */
export interface ImportRemoval {
  deleted: string[];
  restored: string[];
}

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
