import {
  type inferParserType,
  parseAsBoolean,
  parseAsInteger,
  parseAsNativeArrayOf,
  parseAsString,
  parseAsStringLiteral,
  useQueryStates,
} from 'nuqs';
import { TYPES_IN_ORDER } from './looks';

const TEXT = parseAsString.withDefault('');

const PARSERS = {
  kind: TEXT,
  name: TEXT,
  workload: TEXT,
  text: TEXT,
  until: TEXT,
  since: parseAsString.withDefault('1h'),
  type: parseAsNativeArrayOf(parseAsStringLiteral(TYPES_IN_ORDER)),
  owned: parseAsBoolean.withDefault(false),
  offset: parseAsInteger.withDefault(0),
};

export type ChangesView = inferParserType<typeof PARSERS>;

export type ChangeView = (change: Partial<ChangesView>, history?: 'push' | 'replace') => void;

/** The timeline's filters, kept in the URL. Changing one returns to the first page. */
export function useChangesView(): [ChangesView, ChangeView] {
  const [view, setView] = useQueryStates(PARSERS);
  return [view, (change, history = 'push') => void setView({ offset: 0, ...change }, { history })];
}
