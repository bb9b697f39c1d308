import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from 'nuqs';
import type { Target as PickedObject } from '@/components/drawer/use-live-object';
import { SAMPLE_URL_KEYS, TARGET_URL_KEYS } from '@/components/interpreters/links';
import { type Purpose, PURPOSES } from '@/lib/api/features/interpreter-operations';
import type { Target } from '@/lib/api/features/rule';

const TEXT = parseAsString.withDefault('');
const ORIGIN = { rule: TEXT, apiVersion: TEXT, kind: TEXT };
const OBJECT = { kind: TEXT, cluster: TEXT, namespace: TEXT, name: TEXT };
const OPERATION = parseAsStringLiteral(PURPOSES);

/** A saved rule's name, or the target with which a new one began. */
export type Origin = string | Target;

export function useOrigin(): [Origin, (name: string) => void] {
  const [{ rule, ...target }, set] = useQueryStates(ORIGIN, { urlKeys: TARGET_URL_KEYS });
  return [rule || target, (name) => void set({ rule: name, apiVersion: null, kind: null })];
}

export function useOperation(): [Purpose | null, (purpose: Purpose) => void] {
  const [purpose, set] = useQueryState('operation', OPERATION);
  return [purpose, (next) => void set(next)];
}

export function usePickedObject(): [PickedObject | null, (object: PickedObject) => void] {
  const [object, set] = useQueryStates(OBJECT, { urlKeys: SAMPLE_URL_KEYS });
  return [
    object.cluster && object.name ? object : null,
    ({ kind, cluster, namespace, name }) => void set({ kind, cluster, namespace, name }),
  ];
}
