import {
  Composer,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  LineCounter,
  Parser,
  type CST,
  type Document,
  type DocumentOptions,
  type SchemaOptions,
  type YAMLError,
} from 'yaml';
import { LIMITS } from '@/lib/api/limits';
import { EXACT_INTEGERS, KUBECTL_SCALARS, lenientLexer } from './dialect';
import { ScalarReader } from './scalars';

export interface YamlOptions {
  /** Every scalar but null is read as it is written, so a name such as `0123` or `no` survives. */
  scalarsAsText?: boolean;
  /** Every scalar is a JSON value, the one that kubectl would send: a date stays a string. */
  scalarsAsKubectl?: boolean;
  /** With `scalarsAsKubectl`, an integer that a double cannot hold is a bigint. */
  exactIntegers?: boolean;
  /** The last of two equal keys wins, as in kubectl. Otherwise they are a mistake. */
  allowDuplicateKeys?: boolean;
  /** Called for each duplicate key that is allowed. */
  onDuplicateKey?(line: number): void;
}

export interface YamlDocument {
  value: unknown;
  /** The line of the entry at this path, or of the nearest one above it that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

/** The size and depth of a node once its aliases are expanded. */
interface Extent {
  nodes: number;
  levels: number;
}

/** A text that is too large or too deeply nested to be read. */
export class YamlLimitError extends Error {}

export class YamlSyntaxError extends Error {
  /** The message without the line. */
  readonly problem: string;

  constructor(
    readonly line: number,
    cause: string,
  ) {
    super(`line ${line} is not valid YAML (${cause})`);
    this.problem = `not valid YAML (${cause})`;
  }
}

const TOO_DEEP = 'nesting is over the limit of 200 levels';

/**
 * The documents of a YAML or JSON text, empty ones left out. An error names its line and never
 * quotes the text, which may hold credentials.
 */
export function readYaml(source: string, options: YamlOptions = {}): YamlDocument[] {
  // YAML counts a lone carriage return as a line break, and the library does not.
  const text = source
    .replace(/\r(?!\n)/g, '\n')
    // Files that were joined keep their byte order marks.
    .replaceAll('\n\ufeff', '\n');
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const invalid = (offset: number, cause: string): Error =>
    new YamlSyntaxError(lineAt(offset), cause);
  const composer = new Composer({
    logLevel: 'silent',
    merge: true,
    // The library's check compares every pair of keys, which takes minutes for a large map.
    uniqueKeys: false,
    ...schemaOf(options),
  });
  const scalars = new ScalarReader();
  const tokens = shallowTokens(text, lineCounter, scalars);
  const documents = withoutStacks(() => [...composer.compose(tokens)]);
  const onDuplicate = (offset: number): void => {
    if (!options.allowDuplicateKeys) throw invalid(offset, 'duplicate key');
    options.onDuplicateKey?.(lineAt(offset));
  };
  const checkNodes = nodeChecker(onDuplicate, invalid);
  return documents
    .map((document): YamlDocument => {
      const [error] = document.errors;
      if (error) throw invalid(error.pos[0], causeOf(error, text));
      scalars.restore(document);
      checkNodes(document.contents);
      return { value: valueOf(document), lineOf: (path) => lineAt(offsetOf(document, path)) };
    })
    .filter(({ value }) => value !== null && value !== '');
}

/** The library makes an error for each mistake, and the stacks of thousands take it seconds. */
function withoutStacks<Result>(work: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function schemaOf(options: YamlOptions): DocumentOptions & SchemaOptions {
  if (options.scalarsAsText) return { schema: 'failsafe', customTags: ['null'] };
  if (!options.scalarsAsKubectl) return { version: '1.1' };
  const customTags = options.exactIntegers ? [EXACT_INTEGERS, ...KUBECTL_SCALARS] : KUBECTL_SCALARS;
  return { schema: 'failsafe', customTags, resolveKnownTags: false };
}

/**
 * Names characters that pasting from a chat or a web page leaves behind, as they are hard to see.
 */
function causeOf({ code, pos: [from, to] }: YAMLError, text: string): string {
  const lineEnd = text.indexOf('\n', to);
  const lines = text.slice(text.lastIndexOf('\n', from) + 1, lineEnd < 0 ? undefined : lineEnd);
  if (/^```/m.test(lines)) return 'remove the Markdown fence';
  if (lines.includes('\u00a0')) return 'replace the no-break space with a plain one';
  if (/^ *\t/m.test(lines)) return 'indent with spaces, not a tab';
  return code.toLowerCase().replaceAll('_', ' ');
}

/** Stops at the first level too many, because the parser itself recurses. */
function* shallowTokens(
  text: string,
  lineCounter: LineCounter,
  scalars: ScalarReader,
): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  let documents = 0;
  for (const lexeme of lenientLexer().lex(text)) {
    const given = scalars.standIn(lexeme, parser.offset);
    if (scalars.tokens > LIMITS.yamlTokens)
      throw new YamlLimitError('it is over the limit of 500,000 tokens');
    if ((lexeme === '---' || lexeme === '...') && ++documents > LIMITS.yamlDocuments)
      throw new YamlLimitError('it is over the limit of 10,000 documents');
    yield* parser.next(given);
    // The stack also holds the document and, at times, a scalar.
    if (parser.stack.length > LIMITS.nestingLevels + 2) throw new YamlLimitError(TOO_DEEP);
  }
  yield* parser.end();
}

/** Measures aliases without expanding them. All documents of a text share one allowance. */
function nodeChecker(
  onDuplicate: (offset: number) => void,
  invalid: (offset: number, cause: string) => Error,
): (node: unknown) => Extent {
  const anchors = new Map<string, Extent>();
  let added = 0;

  return function measure(node): Extent {
    if (isAlias(node)) {
      const extent = anchors.get(node.source);
      if (!extent) throw invalid(node.range?.[0] ?? 0, 'an alias without an earlier anchor');
      added += extent.nodes;
      if (added <= LIMITS.yamlAliasNodes) return extent;
      throw new YamlLimitError('YAML aliases expand past the limit of 10,000 nodes');
    }
    const extent = { nodes: 1, levels: isCollection(node) ? 1 : 0 };
    const anchor = isScalar(node) || isCollection(node) ? node.anchor : undefined;
    // An alias inside its own anchor never stops expanding.
    if (anchor) anchors.set(anchor, { nodes: Infinity, levels: Infinity });
    const keys = new Set<unknown>();
    for (const item of isCollection(node) ? node.items : []) {
      if (isPair(item) && isScalar(item.key)) {
        if (keys.has(item.key.value)) onDuplicate(item.key.range?.[0] ?? 0);
        keys.add(item.key.value);
      }
      for (const child of (isPair(item) ? [item.key, item.value] : [item]).map(measure)) {
        extent.nodes += child.nodes;
        extent.levels = Math.max(extent.levels, child.levels + 1);
      }
    }
    if (extent.levels > LIMITS.nestingLevels) throw new YamlLimitError(TOO_DEEP);
    if (anchor) anchors.set(anchor, extent);
    return extent;
  };
}

function valueOf(document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw new Error('a YAML alias refers to another document, or merges what is not a map');
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  for (let length = path.length; length > 0; length--) {
    const parent = document.getIn(path.slice(0, length - 1), true);
    if (!isCollection(parent)) continue;
    const step = path[length - 1];
    const items: unknown[] = parent.items;
    const pairs = isMap(parent) ? parent.items : [];
    const pair = pairs.find(({ key }) => isScalar(key) && key.value === step);
    const node = (pair?.key ?? items[Number(step)]) as { range?: number[] } | undefined;
    if (node?.range) return node.range[0] ?? 0;
  }
  return document.contents?.range?.[0] ?? 0;
}
