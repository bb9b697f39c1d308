import {
  parseAsBoolean,
  parseAsNativeArrayOf,
  parseAsString,
  useQueryStates,
  type UseQueryStatesReturn,
} from 'nuqs';

const TEXT = parseAsString.withDefault('');

const PARSERS = {
  /** The cluster that an object is copied from. */
  from: TEXT,
  /** The paths that the copy leaves out. */
  ignore: parseAsNativeArrayOf(parseAsString),
  to: parseAsNativeArrayOf(parseAsString),
  /** The namespace of objects that name none. */
  ns: TEXT,
  /** The aim is that the clusters end up like the source, so what would still differ is said. */
  alike: parseAsBoolean.withDefault(false),
};

/** What the URL holds. The manifest itself is never in it. */
export function useApplyView(): UseQueryStatesReturn<typeof PARSERS> {
  return useQueryStates(PARSERS);
}
