import * as z from 'zod';
import { LIMITS } from '@/lib/api/limits';
import {
  cluster,
  kind,
  objectRequest,
  required,
  segment,
  type ObjectRequest,
} from '@/lib/api/parameters';
import { MOST_TARGETS } from '@/lib/api/values/actions';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';
import { compareRequest } from './compare';

const REPLICAS = 'must be a whole number from 0 to 2147483647';

const SECONDS = 'must be a whole number of seconds, up to a day';

const seconds = z.int({ error: SECONDS }).min(0, SECONDS).max(86_400, SECONDS);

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
    z.object({
      type: z.literal('apply'),
      manifest: required('the YAML or JSON of the objects'),
      clusters: z
        .array(cluster, { error: 'must be a list of clusters' })
        .min(1, 'must not be empty'),
      /** For namespaced objects that name none. It is `default` unless given. */
      namespace: segment(z.string()).optional(),
      /** A preview also warns of each field in which an object would still differ from the manifest. */
      reportDrift: z.boolean().optional(),
    }),
    z.object({
      type: z.literal('drain'),
      /** Also evicts pods that no controller would replace. */
      force: z.boolean().optional(),
      /** Also evicts pods with an emptyDir volume, whose data is lost. */
      deleteEmptyDirData: z.boolean().optional(),
      /** For each node. */
      timeoutSeconds: seconds.min(1, SECONDS).optional(),
    }),
    z.object({
      type: z.literal('set-image'),
      container: required("a container's name"),
      image: required('an image').regex(/^\S*$/, 'must not contain spaces'),
    }),
    z.object({ type: z.literal('remove-finalizer'), finalizer: required("a finalizer's name") }),
    z.object({
      type: z.literal('set-value'),
      key: required('one key of its data'),
      value: z
        .string({ error: 'is required: the new value, as plain text' })
        .refine((text) => !/\p{Surrogate}/u.test(text), 'must be valid Unicode'),
      /** The value that the edit began with. If the cluster has another, that is a conflict. */
      base: z.string().optional(),
    }),
    z.object({
      type: z.literal([
        'undo',
        'cordon',
        'uncordon',
        'evict',
        'delete',
        'trigger',
        'suspend',
        'resume',
      ]),
    }),
  ],
  {
    error:
      'must be apply, edit, scale, restart, undo, set-image, set-value, suspend, resume, trigger, ' +
      'cordon, uncordon, drain, label, evict, remove-finalizer or delete',
  },
);

const target = objectRequest.extend({
  uid: z.string().optional(),
  /** For an undo, the ReplicaSet or ControllerRevision to go back to. */
  revision: z.string().optional(),
  /** Which conflicting or hidden values the write may replace. A preview gives them. */
  fingerprints: z.array(z.string()).optional(),
  /** For an apply, stands for the fields of earlier applies that a preview found. Others are a conflict. */
  appliedFingerprint: z.string().optional(),
  /** For a scale, the count that a preview found, or null if unset. Another one is a conflict. */
  fromReplicas: z.int32().nullable().optional(),
  /** For a drain, the uids of the pods that its options cover. A preview gives them. Without it they cover any pod. */
  podUids: z.array(z.string()).optional(),
  /** For a trigger, the Job to create. A preview gives it, so that a retry starts no second Job. */
  job: segment(z.string().min(1, 'must not be empty')).optional(),
});

const APPLY_LIMIT = 'are over the limit of 10,000 objects in one apply';

const targets = z
  .array(target, { error: 'must be a list of objects' })
  .max(LIMITS.appliedObjects, APPLY_LIMIT);

const waves = z.object({
  /** The clusters of each wave. Every target's cluster must be in exactly one. */
  order: z
    .array(z.array(cluster), { error: 'must be a list of lists of clusters' })
    .refine(
      (order) => new Set(order.flat()).size === order.flat().length,
      'must not name a cluster twice',
    ),
  /** How long a wave may take to turn healthy. */
  timeoutSeconds: seconds.min(1, SECONDS).optional(),
  /** How long it must then stay healthy. */
  steadySeconds: seconds.optional(),
  /** Objects that are not written, such as those of an earlier run, but must be healthy too. */
  alsoAwait: targets.optional(),
});

type Targeted = z.core.ParsePayload<{ action: Action; targets: ActionTarget[] }>;

/** An apply finds its own targets in a preview, and has a limit of its own. */
function checkCount({ value, issues }: Targeted, isRun: boolean): void {
  const isApply = value.action.type === 'apply';
  const issue = { code: 'custom' as const, path: ['targets'], input: value.targets };
  if (value.targets.length === 0 && (isRun || !isApply)) {
    issues.push({ ...issue, message: 'must not be empty' });
  } else if (value.targets.length > MOST_TARGETS && !isApply) {
    const message = 'are over the limit of 1,000 objects in one action';
    issues.push({ ...issue, message, params: { isLimit: true } });
  }
}

/** Only an object that an apply creates has no uid. */
function checkUids({ value, issues }: Targeted): void {
  const index = value.targets.findIndex(({ uid }) => !uid);
  if (index < 0 || value.action.type === 'apply') return;
  const message = "is required: the object's uid, which a preview gives";
  issues.push({ code: 'custom', path: ['targets', index, 'uid'], message, input: undefined });
}

export const previewRequest = z
  .object({ action, targets: targets.default([]) })
  .check((payload) => checkCount(payload, false));

export const runRequest = z
  .object({ action, targets, confirmation: z.string().default(''), waves: waves.optional() })
  .check((payload) => checkCount(payload, true), checkUids);

export const suspendFieldRequest = z.object({ cluster, kind });

export const copyRequest = objectRequest.extend({ ignore: compareRequest.shape.ignore });

export const cancelRequest = z.object({ run: required("the id in the run's first line") });

export const revealRequest = z.object({
  cluster,
  namespace: segment(required("the Secret's namespace")),
  name: segment(required("the Secret's name")),
  key: required('one key of its data'),
});

export type Action = z.output<typeof action>;
export type ActionType = Action['type'];
export type ActionOf<Type extends ActionType> = Extract<Action, { type: Type }>;
export type Waves = z.output<typeof waves>;
export type SuspendFieldRequest = z.output<typeof suspendFieldRequest>;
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

/** A field that an apply would change, and that another field manager owns. */
export interface FieldConflict {
  /** As the cluster writes it: `.spec.replicas`. */
  field: string;
  manager: string;
  /** Add it to the target's `fingerprints` to take the field over, while it has this value. */
  fingerprint: string;
}

/** One pod of a node that is drained. */
export interface DrainedPod {
  namespace: string;
  name: string;
  /**
   * `blocked`: a disruption budget refuses its eviction for now. `refused`: it needs an option, or
   * the cluster refuses for another cause. Only a run has `terminating` and `gone`.
   */
  state: 'evict' | 'skip' | 'blocked' | 'refused' | 'terminating' | 'gone';
  message: string;
  /** The options of the action without which it is not evicted. */
  needs?: DrainOption[];
}

export type DrainOption = 'force' | 'deleteEmptyDirData';

export interface TargetPreview {
  /** With the kind's id, and whatever a run needs to do what was reviewed, such as the uid. */
  target: ActionTarget;
  state: 'ready' | 'unchanged' | 'conflict' | 'failed';
  message: string;
  changes: FieldDiff[];
  warnings: OwnerWarning[];
  /** Of an undo: the earlier revisions, newest first. */
  revisions?: RevisionChoice[];
  /** An index into the preview's `diffs`. Clusters in which an object has the same changes share one. */
  diff?: number;
  /** Of an apply. When it is `ready`, these are the fields that it takes over. */
  conflicts?: FieldConflict[];
  /** Of a drain. */
  pods?: DrainedPod[];
}

export interface Confirmation {
  /** What must be typed. */
  phrase: string;
  reasons: string[];
}

export interface ActionPreview {
  /** In the order in which they would be written: cluster by cluster. */
  items: TargetPreview[];
  /** Line diffs of YAML. A line begins with `+`, `-` or a space, and `@@` stands for lines left out. */
  diffs: string[];
  /** What a run of the items that are `ready` needs. */
  confirmation: Confirmation | null;
}

export interface TargetResult {
  target: ActionTarget;
  /** `unknown`: the write was sent and no answer came. `skipped`: nothing was sent, except a drain's cordon. */
  outcome: 'done' | 'unchanged' | 'failed' | 'unknown' | 'skipped';
  message: string;
  /** What the cluster warned of as it took the write. */
  warnings?: OwnerWarning[];
  /** Set for a node that a drain has left cordoned, and not drained. */
  staysCordoned?: true;
}

export interface DrainProgress {
  target: ActionTarget;
  message: string;
  /** All of the node's pods in the first line, and later those whose state has changed. */
  pods: DrainedPod[];
}

export interface WaveProgress {
  /** An index into the request's `order`. */
  index: number;
  /** A wave ends as `healthy` or `halted`, and the last one, which is not waited for, as `written`. */
  state: 'writing' | 'waiting' | 'healthy' | 'halted' | 'written';
  message: string;
  /** Of a wave that halted at its timeout: the targets that were not healthy. */
  unhealthy?: ActionTarget[];
}

/**
 * A line of a run's answer. The first names the run, and one follows for each target. Only a drain
 * has `progress`, only a run in waves has `wave`, and only those two have `heartbeat`, which is the time.
 */
export type RunLine =
  | { run: string }
  | TargetResult
  | { progress: DrainProgress }
  | { wave: WaveProgress }
  | { heartbeat: string };

export interface SuspendField {
  /** The field of `spec` that suspends objects of the kind, or null if none is known. */
  field: string | null;
}

export interface CopiedManifest {
  /** YAML. A Secret's values are blank. */
  manifest: string;
}

export interface RevealedValue {
  /** Base64 if `isBinary`. */
  value: string;
  isBinary: boolean;
}
