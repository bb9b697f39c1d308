import { FieldConflictError, hasStatus } from '@/lib/actions/refusals';
import type { Answer, Remote, Write } from '@/lib/actions/remote';
import { messageOf } from '@/lib/api/errors';
import type { FieldConflict } from '@/lib/api/features/actions';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { holdsSecret } from '@/lib/kube/secrets/secret';
import { SourceError } from '@/lib/sources/source-error';
import { pathIn } from '@/lib/yaml/manifests';
import { conflictsOf } from './conflicts';
import type { Entry } from './entries';

/** Any write to the object, even to its status, costs a try, so a busy object needs many. */
const TRIES = 20;

export interface Applied {
  /** Undefined if the object did not exist. */
  live: KubeObject | undefined;
  answer: Answer;
  /** The fields that were taken from other managers. */
  conflicts: FieldConflict[];
}

export interface Steps {
  remote: Remote;
  fingerprintKey: string;
  /** Each of these two throws to stop the apply. */
  checkLive?(live: KubeObject | undefined): void | Promise<void>;
  checkConflicts?(conflicts: FieldConflict[]): void;
  send(write: Write, live: KubeObject | undefined): Promise<Answer>;
}

/** The write that applies an entry. It lands only on the object and the resource version that were read. */
export function applyWrite(
  { object }: Entry,
  live: KubeObject | undefined,
  isForced = false,
): Write {
  const { uid, resourceVersion } = live?.metadata ?? {};
  const metadata = { ...object.metadata, uid, resourceVersion };
  return {
    method: 'PATCH',
    patchType: 'apply',
    body: { ...object, metadata },
    isForced,
    holdsSecret: holdsSecret(object) || (live !== undefined && holdsSecret(live)),
  };
}

/**
 * Creates the object, and returns undefined if there is one already. An API server ignores the resource
 * version of an object that an apply creates, and refuses this one for any that exists. That makes the
 * check and the write one step.
 */
export async function createEntry(entry: Entry, send: Steps['send']): Promise<Applied | undefined> {
  if (entry.failure) throw entry.failure;
  const metadata = { ...entry.object.metadata, resourceVersion: '1' };
  try {
    const write = { ...applyWrite(entry, undefined), body: { ...entry.object, metadata } };
    return { live: undefined, answer: await send(write, undefined), conflicts: [] };
  } catch (error) {
    if (hasStatus(error, 409) || /resourceVersion/.test(messageOf(error))) return undefined;
    if (error instanceof SourceError) error.message = withLine(error.message, entry);
    throw error;
  }
}

/**
 * A server-side apply. It is forced only after the cluster has named the conflicts, and only at the
 * resource version that was read before that, so it takes over nothing but those.
 */
export async function applyEntry(entry: Entry, steps: Steps): Promise<Applied> {
  const { remote, fingerprintKey, checkLive, checkConflicts, send } = steps;
  if (entry.failure) throw entry.failure;
  for (let tries = 1; ; tries++) {
    const live = await remote.find(entry.address);
    try {
      await checkLive?.(live);
      try {
        return { live, answer: await send(applyWrite(entry, live), live), conflicts: [] };
      } catch (error) {
        if (!(error instanceof FieldConflictError) || !live) throw error;
        const conflicts = conflictsOf(error, live, fingerprintKey);
        checkConflicts?.(conflicts);
        return { live, answer: await send(applyWrite(entry, live, true), live), conflicts };
      }
    } catch (error) {
      if (hasStatus(error, 409) && tries < TRIES) continue;
      if (error instanceof SourceError) error.message = withLine(error.message, entry);
      throw error;
    }
  }
}

/** Whether the cluster refused in a way that a change to the kind's CRD could cure. */
export function isUnfit(error: unknown): boolean {
  return [400, 404, 422].some((status) => hasStatus(error, status));
}

/** How an API server names a field that does not fit the schema, or that it finds invalid. */
const NAMED_FIELD =
  /(?:^|: |\n\s*)\.(\S+): (?:field not declared|expected )|is invalid: \[?([\w.[\]/-]+): /;

function withLine(refusal: string, { item }: Entry): string {
  const [, unfit, invalid] = NAMED_FIELD.exec(refusal) ?? [];
  const field = unfit ?? invalid;
  if (!field) return refusal;
  let value: unknown = item.object;
  // The server names an item of a list by its keys, as in `containers[name="app"]`.
  const path = pathIn(field).map((step) => {
    const [, key, text] = /^(\w+)="?([^",]*)/.exec(step) ?? [];
    const list = Array.isArray(value) ? value : undefined;
    const at = list && key ? list.findIndex((one) => String(valueAt(one, key)) === text) : step;
    value = list ? list[Number(at)] : valueAt(value, step);
    return at;
  });
  return `At line ${item.lineOf(path)} of the manifest: ${refusal}`;
}
