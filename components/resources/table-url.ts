import { parseAsNativeArrayOf, parseAsString, parseAsStringLiteral } from 'nuqs';

const TEXT = parseAsString.withDefault('');

export const QUERY_PARSERS = { q: TEXT, sort: TEXT };

export const GROUP_LAYOUTS = ['list', 'pivot', 'chart'] as const;

export type GroupLayout = (typeof GROUP_LAYOUTS)[number];

/** `by`, `sum` and `largest` are the parameters of `/api/groups`. */
export const GROUP_PARSERS = {
  by: parseAsNativeArrayOf(parseAsString),
  sum: parseAsNativeArrayOf(parseAsString),
  largest: TEXT,
  layout: parseAsStringLiteral(GROUP_LAYOUTS).withDefault('list'),
};

export const UNGROUPED = { by: null, sum: null, largest: null, layout: null };
