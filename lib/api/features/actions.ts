import * as z from 'zod';
import {
  cluster,
  objectRequest,
  required,
  segment,
  type ObjectRequest,
} from '@/lib/api/parameters';
import { MOST_TARGETS } from '@/lib/api/values/actions';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';

const REPLICAS = 'must be a whole number from 0 to 2147483647';

const labels = z
  .record(z.string(), z.string().nullable(), { error: 'must be a map; null removes a label' })
  .refine((map) => Object.keys(map).length > 0, 'must not be empty')
  .check(({ value, issues }) => {
    for (const [key, label] of Object.entries(value)) {
      const message = labelKeyProblem(key) ?? labelValueProblem(label ?? '');
      if (message) issues.push({ code: 'custom', message, input: label });
    }
  });

const action = z.discriminatedUnion(
  'type',
  [
    z.object({
      type: z.literal('edit'),
      base: required('the YAML as it was when the edit began'),
      draft: required('the edited YAML'),
      /** The draft wins over the conflicting values that a preview finds, and no later ones. */
      overwrite: z.boolean().optional(),
    }),
    z.object({
      type: z.literal('scale'),
      replicas: z.int32({ error: REPLICAS }).min(0, REPLICAS),
    }),
    z.object({
      type: z.literal('restart'),
      /** A second request with the same time restarts nothing again. */
      at: z.iso.datetime({ error: 'must be an RFC 3339 time in UTC' }).optional(),
    }),
    z.object({ type: z.literal('label'), labels }),
    z.object({ type: z.literal(['undo', 'cordon', 'uncordon', 'evict', 'delete']) }),
  ],
  { error: 'must be edit, scale, restart, undo, cordon, uncordon, label, evict or delete' },
);

const target = objectRequest.extend({
  uid: z.string().optional(),
  /** For an undo, the ReplicaSet or ControllerRevision to go back to. */
  revision: z.string().optional(),
  /** For an edit, which conflicting or hidden values it may replace. A preview gives them. */
  fingerprints: z.array(z.string()).optional(),
  /** For a scale, the count that a preview found, or null if unset. Another one is a conflict. */
  fromReplicas: z.int32().nullable().optional(),
});

function targetsOf<Item extends ObjectRequest>(item: z.ZodType<Item>) {
  return z
    .array(item, { error: 'must be a list of objects' })
    .min(1, 'must not be empty')
    .max(MOST_TARGETS, 'are over the limit of 1,000 objects in one action');
}

export const previewRequest = z.object({ action, targets: targetsOf(target) });

export const runRequest = z.object({
  action,
  targets: targetsOf(target.extend({ uid: required("the object's uid, which a preview gives") })),
  confirmation: z.string().default(''),
});

export const cancelRequest = z.object({ run: required("the id in the run's first line") });

export const revealRequest = z.object({
  cluster,
  namespace: segment(required("the Secret's namespace")),
  name: segment(required("the Secret's name")),
  key: required('one key of its data'),
});

export type Action = z.output<typeof action>;
export type ActionType = Action['type'];
export type ActionTarget = z.output<typeof target>;
export type PreviewRequest = z.output<typeof previewRequest>;
export type RunRequest = z.output<typeof runRequest>;
export type RevealRequest = z.output<typeof revealRequest>;

/** One field of a dry run's diff. Values are YAML, and a side that lacks the field is null. */
export interface FieldDiff {
  path: string;
  before: string | null;
  after: string | null;
}

/** What the cluster warns of, or something that may take the change back. */
export interface OwnerWarning {
  message: string;
  /** Absent if the owner is not in the fleet, or the caller may not see it. */
  owner?: ObjectRequest;
}

/** A revision that an undo could go back to. */
export interface RevisionChoice {
  /** What a target's `revision` takes. */
  name: string;
  number: number;
  /** In RFC 3339. */
  createdAt: string;
  images: string[];
}

export interface TargetPreview {
  /** With the kind's id, and whatever a run needs to do what was reviewed, such as the uid. */
  target: ActionTarget;
  state: 'ready' | 'unchanged' | 'conflict' | 'failed';
  message: string;
  changes: FieldDiff[];
  warnings: OwnerWarning[];
  /** Of an undo: the earlier revisions, newest first. */
  revisions?: RevisionChoice[];
}

export interface Confirmation {
  /** What must be typed. */
  phrase: string;
  reasons: string[];
}

export interface ActionPreview {
  /** In the order in which they would be written: cluster by cluster. */
  items: TargetPreview[];
  /** What a run of the items that are `ready` needs. */
  confirmation: Confirmation | null;
}

export interface TargetResult {
  target: ActionTarget;
  /** `unknown`: the write was sent and no answer came. `skipped`: nothing was sent. */
  outcome: 'done' | 'unchanged' | 'failed' | 'unknown' | 'skipped';
  message: string;
  /** What the cluster warned of as it took the write. */
  warnings?: OwnerWarning[];
}

/** A line of a run's answer. The first names the run, and one follows for each target. */
export type RunLine = { run: string } | TargetResult;

export interface RevealedValue {
  /** Base64 if `isBinary`. */
  value: string;
  isBinary: boolean;
}
