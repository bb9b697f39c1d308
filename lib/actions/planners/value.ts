import { fingerprint } from '@/lib/actions/fingerprint';
import { Refusal } from '@/lib/actions/refusals';
import { isText } from '@/lib/actions/reveal';
import type { ActionOf } from '@/lib/api/features/actions';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { atVersionOf, patchWith, type Planner } from './planner';

/** Replaces one value of a ConfigMap or a Secret with exactly the bytes of a text. */
export function setValue(
  { key, value, base }: ActionOf<'set-value'>,
  fingerprintKey: string,
): Planner {
  return ({ target, live }) => {
    const encoding = target.kind === 'secrets' ? 'base64' : 'utf8';
    const current = textOf(live, key, encoding);
    if (current === value) throw new Refusal('It already has that value.', 'unchanged');
    const own = fingerprint(fingerprintKey, ['set-value', live.metadata.uid, key, current]);
    const isReviewed = target.fingerprints?.includes(own) ?? true;
    if (!isReviewed || (base !== undefined && base !== current)) {
      throw new Refusal(`The value of ${key} has changed in the cluster meanwhile.`, 'conflict');
    }
    const data = { [key]: Buffer.from(value).toString(encoding) };
    return atVersionOf(live, {
      ...patchWith(live, { data }, `Changes the value of ${key}.`),
      forecast: () => `Would change the value of ${key}.`,
      report: () => `Changed the value of ${key}.`,
      pinned: { fingerprints: [own] },
    });
  };
}

function textOf(live: KubeObject, key: string, encoding: BufferEncoding): string {
  const stored = valueAt(live, 'data', key);
  const bytes = Buffer.from(String(stored ?? ''), encoding);
  if (!isText(bytes) || valueAt(live, 'binaryData', key) !== undefined) {
    throw new Refusal(`The value of ${key} is binary, so it cannot be edited as text.`);
  }
  if (stored === undefined) throw new Refusal(`It has no key "${key}".`);
  return bytes.toString();
}
