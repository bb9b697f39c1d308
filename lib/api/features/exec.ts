import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { count, kind, list, queryText } from '@/lib/api/parameters';
import type { Confirmation } from './actions';
import { podTarget, type PodTarget } from './terminals';

/** The words travel in a URL, and proxies in front of API servers refuse a long one. */
const COMMAND_BYTES = 16 * 1024;

const targets = z
  .array(podTarget, { error: 'must be a list of pods or workloads' })
  .min(1, 'must not be empty')
  .max(LIMITS.execPods, 'are over the limit of 1,000 pods in one exec');

const command = z
  .array(z.string().regex(/^[^\0]*$/, 'cannot hold a NUL character'), {
    error: 'must be a list of words, such as ["df", "-h"]',
  })
  .refine(([program]) => Boolean(program?.trim()), 'must name a program')
  .refine((words) => new TextEncoder().encode(words.join(' ')).length <= COMMAND_BYTES, {
    error: 'is over the limit of 16 KiB',
    params: { isLimit: true },
  });

export const execPreviewRequest = z
  .object({
    targets: targets.optional(),
    /** Instead of targets: the pods or workloads that `/api/rows` gives for these parameters. */
    query: z.object({ kind, q: queryText, cluster: list, namespace: list }).optional(),
  })
  .refine(({ targets, query }) => !targets !== !query, 'must have either targets or a query');

export const execRequest = z.object({
  command,
  /** The words are joined with spaces, and run by `sh -c`. */
  shell: z.boolean().default(false),
  targets,
  /** Unless given, each pod's default container. */
  container: z.string().default(''),
  /** How many pods run it at a time. */
  parallelism: count.min(1, 'must be at least 1').max(64, 'is over the limit of 64').default(32),
  /** For each pod. */
  timeoutSeconds: count
    .min(1, 'must be at least 1')
    .max(3600, 'is over the limit of an hour')
    .default(30),
  confirmation: z.string().default(''),
});

export type ExecPreviewRequest = z.output<typeof execPreviewRequest>;
export type ExecRequest = z.output<typeof execRequest>;

export interface ExecPreview {
  /** Pods, each with its uid. */
  targets: PodTarget[];
  confirmation: Confirmation | null;
  /** Of the lists in which the pods were looked for. */
  coverage: Coverage;
}

export interface ExecResult {
  target: PodTarget;
  /** Empty if none could be chosen. */
  container: string;
  /** Null if the command did not run or did not finish. `error` then says why. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  error?: string;
  /** It was started, and neither its end was seen nor could it be ended. */
  mayBeRunning?: true;
  /** Output past the limit was dropped. */
  truncated?: true;
  /** It is the same for results that differ only in their target and container. */
  digest: string;
}

/** The first line counts the pods. A result follows for each, and a heartbeat while none does. */
export type ExecLine = { pods: number; coverage: Coverage } | ExecResult | { heartbeat: true };
