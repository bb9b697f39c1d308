import type { FieldChange } from '@/lib/api/features/changes';
import type { KubeObject } from '@/lib/kube/object';
import { HIDDEN, holdsSecret } from '@/lib/kube/secrets/secret';
import { mayHaveWritten } from './manager';

const CHANGED = '(hidden: changed)';
const MAY_HAVE_CHANGED = '(hidden: may have changed)';

/** A cached Secret has `keyCount` in place of its values. History says it in words, as its `data`. */
export function withKeysInWords(kind: string, object: KubeObject): KubeObject {
  const { keyCount, ...rest } = object;
  if (kind !== 'secrets' || typeof keyCount !== 'number') return object;
  return { ...rest, data: `${keyCount} ${keyCount === 1 ? 'key' : 'keys'}` };
}

/**
 * What an update did to the values of a Secret, which are not cached and so cannot be compared.
 * `paths` are those of the changes that can be seen. If there are none, a value must have changed.
 */
export function hiddenChanges(
  kind: string,
  before: KubeObject,
  after: KubeObject,
  paths: string[],
): FieldChange[] {
  const isAlone = paths.length === 0;
  const isSecret = kind === 'secrets';
  const isPossible = isSecret
    ? isAlone || (!paths.includes('data') && mayHaveWritten(before, after, ['data']))
    : before.metadata.generation !== after.metadata.generation &&
      holdsSecret(before) &&
      holdsSecret(after);
  if (!isPossible) return [];
  const path = isSecret ? 'data' : 'spec';
  return [{ path, before: HIDDEN, after: isAlone ? CHANGED : MAY_HAVE_CHANGED }];
}
