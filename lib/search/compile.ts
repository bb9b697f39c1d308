import type { KindInfo } from '@/lib/api/features/fleet';
import { didYouMean } from '@/lib/api/suggest';
import { isPath } from '@/lib/formats/keys';
import { FIXED_KEYS, isImageOrAddress, parseQuery, type Term } from '@/lib/formats/query-syntax';
import { parseGlob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import {
  imageTestsOf,
  meansLabel,
  termFilter,
  unknownKeyError,
  usualKeysOf,
  viewsOf,
} from '@/lib/query/compile/terms';
import { addressGlobs, addressTest } from '@/lib/query/compile/words';
import { type Expiry } from '@/lib/query/expiry';
import { anyOf, globTest, not, oneOf, type Filter } from '@/lib/query/filter';
import type { Keys } from '@/lib/query/keys';
import { isClusterTerm } from '@/lib/query/plan';
import type { KindReader } from '@/lib/query/reader';
import { imageTiers, tiersOf, type Tier } from './words';

/** A query, as it applies to many kinds. */
export interface SearchQuery {
  /** What each kind's rows must pass. A kind that cannot match is left out. */
  filters: Map<KindReader, Filter[]>;
  words: Tier[][];
  /** For each term that is tried as an image too. The filters decide, and these say what matched. */
  images: Tier[][];
  /**
   * Terms such as `system:node` and `app=web` have a key that no kind knows, and are taken as
   * words. If such a word matches nothing, its error is reported after all.
   */
  suspectTerms: { word: Tier[]; error: ParseError }[];
}

const ANYTHING: Filter = { type: 'all', filters: [] };
const NOTHING: Filter = oneOf('cluster', []);

/** The keys that only a search has. */
const SEARCH_KEYS = ['kind', 'ip', 'host'];

/** Throws a ParseError. */
export function compileSearch(
  q: string,
  keysByKind: ReadonlyMap<KindReader, Keys>,
  served: KindNames[],
  expiry: Expiry,
): SearchQuery {
  const kinds = [...keysByKind.keys()];
  const query: SearchQuery = {
    filters: new Map(kinds.map((one) => [one, []])),
    words: [],
    images: [],
    suspectTerms: [],
  };
  const all = [...keysByKind.values()];
  const usual = [...FIXED_KEYS, ...SEARCH_KEYS, ...all.flatMap(usualKeysOf)];
  const keys = [...usual, ...all.flatMap(({ names }) => names)];
  const addWord = (word: Tier[], isNegated: boolean): void => {
    if (!isNegated) return void query.words.push(word);
    const without = not(anyOf(word.map(({ filter }) => filter)));
    for (const filters of query.filters.values()) filters.push(without);
  };

  for (const term of parseQuery(q).filter((one) => !isClusterTerm(one))) {
    if (term.type === 'name' && !term.negated) {
      addWord(tiersOf(term.values), false);
      continue;
    }
    // `zone=a` is a label of any kind, though pods and nodes have such a key.
    const known = term.type === 'match' && meansLabel(term) ? usual : keys;
    const isUnknown =
      'key' in term && !isPath(term.key) && !known.includes(term.key.toLowerCase().split(':')[0]!);
    if (isUnknown && (term.type === 'compare' || term.type === 'has'))
      throw unknownKeyError(term, keys);
    if (isUnknown && term.type === 'match') {
      const word = tiersOf([parseGlob(term.written)]);
      addWord(word, term.negated);
      if (isImageOrAddress(term, usual)) continue;
      if (term.negated) throw unknownKeyError(term, keys);
      query.suspectTerms.push({ word, error: unknownKeyError(term, keys) });
      continue;
    }
    if (term.type === 'match' && term.key === 'kind') refuseUnknownKind(term, kinds, served);
    const outcomes = kinds.map((kind) => attempt(term, kind, keysByKind.get(kind)!, expiry));
    const error = outcomes.find((one) => one instanceof ParseError);
    if (error && outcomes.every((one) => !one || one instanceof ParseError)) throw error;

    const images =
      term.type === 'match' && SEARCH_KEYS.includes(term.key) ? [] : imageTestsOf(term);
    if (!term.negated) query.images.push(imageTiers(images));
    const otherwise = not(images.length > 0 ? anyOf(images) : NOTHING, term.negated);
    kinds.forEach((kind, index) => {
      const outcome = outcomes[index];
      const filter = !outcome || outcome instanceof ParseError ? otherwise : outcome;
      if (filter === NOTHING) query.filters.delete(kind);
      // Comparisons come last, so that the age of a row that is out anyway does not end the result.
      else if (term.type === 'compare') query.filters.get(kind)?.push(filter);
      else query.filters.get(kind)?.unshift(filter);
    });
  }
  return query;
}

type KindNames = Pick<KindInfo, 'id' | 'resource' | 'singular' | 'kind' | 'shortNames'>;
type Match = Extract<Term, { type: 'match' }>;

function isNamedBy(
  { values }: Match,
  { id, resource, singular, kind, shortNames }: KindNames,
): boolean {
  return [id, resource, singular, kind, ...shortNames].some(globTest('', values).test);
}

function refuseUnknownKind(term: Match, cached: KindReader[], served: KindNames[]): void {
  const known = [...cached.map(({ kind }) => kind), ...served];
  if (known.some((info) => isNamedBy(term, info))) return;
  const typed = term.values[0]!.join('*');
  const hint = didYouMean(
    typed,
    known.map(({ resource }) => resource),
  );
  throw new ParseError(`No kind is called "${typed}".${hint}`, term.valueStart);
}

/** The kinds that the query names in full. Naming one is a request for it, as opening its table is. */
export function kindsNamedIn<Info extends KindNames>(q: string, served: Info[]): Info[] {
  const terms = parseQuery(q).flatMap((term) =>
    term.type === 'match' && term.key === 'kind' && !term.negated
      ? [{ ...term, values: term.values.filter((glob) => glob.length === 1) }]
      : [],
  );
  return served.filter((info) => terms.some((term) => isNamedBy(term, info)));
}

/** Undefined if the kind lacks the term's key. */
function attempt(
  term: Term,
  { kind }: KindReader,
  keys: Keys,
  expiry: Expiry,
): Filter | ParseError | undefined {
  if (term.type === 'match') {
    const { key, values, negated } = term;
    if (key === 'kind') return isNamedBy(term, kind) !== negated ? ANYTHING : NOTHING;
    if (key === 'ip' || key === 'host') return not(addressTest(addressGlobs(values)), negated);
    if (key === 'node' && kind.id === 'nodes') return not(globTest('name', values), negated);
  }
  try {
    const isKeyed = term.type !== 'name' && term.type !== 'labels';
    return isKeyed && viewsOf(term, keys).length === 0 ? undefined : termFilter(term, keys, expiry);
  } catch (error) {
    if (error instanceof ParseError) return error;
    throw error;
  }
}
