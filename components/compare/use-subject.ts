import { parseAsString, useQueryStates } from 'nuqs';
import { type FleetObject, SUBJECT_URL_KEYS } from './links';

const TEXT = parseAsString.withDefault('');
const PARSERS = { kind: TEXT, namespace: TEXT, name: TEXT };

/** The object that the URL names, or null. */
export function useSubject(): FleetObject | null {
  const [subject] = useQueryStates(PARSERS, { urlKeys: SUBJECT_URL_KEYS });
  return subject.kind && subject.name ? subject : null;
}
