import {
  type inferParserType,
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  useQueryStates,
} from 'nuqs';

const PARSERS = {
  container: parseAsString.withDefault(''),
  filter: parseAsString.withDefault(''),
  previous: parseAsBoolean.withDefault(false),
  unhealthy: parseAsBoolean.withDefault(false),
  follow: parseAsBoolean.withDefault(true),
  wrap: parseAsBoolean.withDefault(true),
  tail: parseAsInteger.withDefault(200),
};

export type LogView = inferParserType<typeof PARSERS>;

/** Null resets all options to their defaults. */
export type ChangeLogView = (change: Partial<LogView> | null) => void;

/** The log options, kept in the URL. */
export function useLogView(): [LogView, ChangeLogView] {
  const [view, setView] = useQueryStates(PARSERS);
  return [view, (change) => void setView(change)];
}
