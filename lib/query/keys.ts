import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { didYouMean } from '@/lib/api/suggest';
import { optionalColumnsOf, USES } from '@/lib/api/values/keys';
import { isPath } from '@/lib/formats/keys';
import { FIXED_KEYS } from '@/lib/formats/query-syntax';
import { ParseError } from '@/lib/kube/parse-error';
import type { KindReader, LiveReader } from './reader';
import { extraColumnsOf, standardKey } from './standard-keys';
import { type ValueSource, withGaps } from './value-source';
import { viewColumnOf, withAge, type ViewColumn } from './view-column';

/** The query for which a provider is asked. */
export interface KeyRequest {
  reader: LiveReader;
  permissions: Permissions;
  /** The only namespaces that the query can match, or none if it may match any. */
  namespaces: string[];
}

/**
 * Makes some keys known to a query, whose values are worked out only on request. The function that it
 * returns starts nothing, and throws a ParseError for a key of its own that is wrong for the kind.
 */
export type KeyProvider = (request: KeyRequest) => (id: string) => ViewColumn | undefined;

/** A key that was meant as a field path. */
export const LACKS_DOT = /^(metadata|spec|status)\./;

/** A key as a column's id. Letter case matters only in paths and in the keys of labels. */
function idOf(key: string): string {
  return isPath(key) ? key : key.replace(/^[^:]*/, (name) => name.toLowerCase());
}

/** The keys that one query may name in one kind. It notes which of them take a `ValueSource`. */
export class Keys {
  /** The columns of kubectl, and those of rules. */
  readonly printed: ViewColumn[];
  /** Those and the age. Plain words are sought in them, and their ids go before all other keys. */
  readonly own: ViewColumn[];
  readonly kind: string;
  /** The sources of the keys that decide which rows the answer has, their order or their groups. */
  readonly decisive = new Set<ValueSource>();
  /** Those, and the sources of the keys that are only shown. */
  readonly sources = new Set<ValueSource>();
  private readonly found = new Map<string, ViewColumn | undefined>();

  constructor(
    { kind, schema, openedAt }: Pick<KindReader, 'schema' | 'openedAt'> & { kind: { id: string } },
    private readonly providers: ReturnType<KeyProvider>[] = [],
  ) {
    this.kind = kind.id;
    this.printed = schema.columns.map((column) => viewColumnOf(column, openedAt));
    this.own = withAge(this.printed);
  }

  /** The keys that are words, for a hint after a mistake. */
  get names(): string[] {
    const columns = [...this.own, ...extraColumnsOf(this.kind)].map(({ column }) => column);
    const ids = [...columns, ...optionalColumnsOf(this.kind)].map(({ id }) => id);
    return [...FIXED_KEYS, ...ids, USES, 'node-label', 'ns-label'];
  }

  /** A key that decides the answer. Throws a ParseError whose position is within the key. */
  find(key: string): ViewColumn | undefined {
    const view = this.findShown(key);
    if (view?.source) this.decisive.add(view.source);
    return view;
  }

  findShown(key: string): ViewColumn | undefined {
    const id = idOf(key);
    if (!this.found.has(id)) this.found.set(id, this.resolve(id));
    if ([...this.found.keys()].filter(isPath).length > LIMITS.pathsPerRequest) {
      throw new ApiError(
        'limit-exceeded',
        `The request is over the limit of ${LIMITS.pathsPerRequest} field paths.`,
      );
    }
    const view = this.found.get(id);
    if (view?.source) this.sources.add(view.source);
    return view;
  }

  /** Whether the query has asked for this key so far. */
  isNamed(id: string): boolean {
    return this.found.get(id) !== undefined;
  }

  /** A key that a parameter names. Throws an ApiError that names both. */
  demand(parameter: string, key: string, use: 'find' | 'findShown' = 'find'): ViewColumn {
    let problem: string;
    try {
      const view = this[use](key);
      if (view) return view;
      const columns = this.names.filter((name) => !/^has$|label$/.test(name));
      const hint = LACKS_DOT.test(key)
        ? ' A field path begins with a dot.'
        : didYouMean(idOf(key), columns);
      problem = `there is no column "${key}".${hint}`;
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      problem = error.message;
    }
    throw new ApiError('bad-query', `${parameter}: ${problem}`);
  }

  /** Call it once the whole request is known to be valid. */
  start(): void {
    for (const source of this.sources) source.start();
  }

  /** The coverage, with what is lacking of these keys' values. */
  qualify(coverage: Coverage): Coverage {
    if (this.sources.size === 0) return coverage;
    const shown = [...this.sources].filter((source) => !this.decisive.has(source));
    return withGaps(coverage, [...this.decisive], shown);
  }

  private resolve(id: string): ViewColumn | undefined {
    let view = this.own.find(({ column }) => column.id === id) ?? standardKey(this.kind, id);
    for (const provider of this.providers) view ??= provider(id);
    return view;
  }
}
