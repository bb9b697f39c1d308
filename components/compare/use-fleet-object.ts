import { parseAsString, useQueryStates } from 'nuqs';
import { type FleetObject, FLEET_OBJECT_URL_KEYS } from './links';

const TEXT = parseAsString.withDefault('');
const PARSERS = { kind: TEXT, namespace: TEXT, name: TEXT };

/** The object that the URL names, or null. */
export function useFleetObject(): FleetObject | null {
  const [object] = useQueryStates(PARSERS, { urlKeys: FLEET_OBJECT_URL_KEYS });
  return object.kind && object.name ? object : null;
}
