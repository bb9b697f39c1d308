import { CST, LineCounter, Parser, parseAllDocuments, type Document } from 'yaml';
import { messageOf } from './errors';
import { LIMITS } from './limits';

export interface YamlOptions {
  /** Every scalar but null is read as it is written, so a name such as `0123` or `no` survives. */
  scalarsAsText?: boolean;
  /** The last of two equal keys wins, as in kubectl. Otherwise they are a mistake. */
  allowDuplicateKeys?: boolean;
}

export interface YamlDocument {
  value: unknown;
  /** The line of the entry at this path, or of the nearest one above it that exists. */
  lineOf(path: readonly PropertyKey[]): number;
}

/**
 * The documents of a YAML or JSON text, empty ones left out. An error names its line and never
 * quotes the text, which may hold credentials.
 */
export function readYaml(text: string, options: YamlOptions = {}): YamlDocument[] {
  refuseDeepNesting(text);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    logLevel: 'silent',
    merge: true,
    uniqueKeys: !options.allowDuplicateKeys,
    ...(options.scalarsAsText ? { schema: 'failsafe', customTags: ['null'] } : { version: '1.1' }),
  });
  return documents
    .map((document): YamlDocument => {
      const [error] = document.errors;
      if (error) {
        const cause = error.code.toLowerCase().replaceAll('_', ' ');
        throw new Error(`line ${lineAt(error.pos[0])} is not valid YAML (${cause})`);
      }
      return { value: valueOf(document), lineOf: (path) => lineAt(offsetOf(document, path)) };
    })
    .filter(({ value }) => value !== null && value !== '');
}

function valueOf(document: Document): unknown {
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: LIMITS.yamlAliasNodes });
  } catch (error) {
    if (/excessive alias/i.test(messageOf(error))) throw aliasLimit();
    throw new Error('a YAML alias refers to no earlier anchor, or merges what is not a map');
  }
  refuseWideAliases(value);
  return value;
}

function aliasLimit(): Error {
  return new Error('YAML aliases expand past the limit of 10,000 nodes');
}

/** Aliases share one value, so what is met a second time is what they add. Cycles end here too. */
function refuseWideAliases(root: unknown): void {
  const seen = new Set<unknown>();
  const pending = [root];
  let added = 0;
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== 'object' || value === null) continue;
    const children: unknown[] = Object.values(value);
    if (seen.has(value)) added += children.length;
    if (added > LIMITS.yamlAliasNodes) throw aliasLimit();
    seen.add(value);
    for (const child of children) pending.push(child);
  }
}

/** Checked on the syntax tree, because building values recurses. */
function refuseDeepNesting(text: string): void {
  const pending = [...new Parser().parse(text)].map((token) => ({ token, depth: 0 }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { token, depth } = next;
    if (token.type === 'document' && token.value) pending.push({ token: token.value, depth });
    if (!CST.isCollection(token)) continue;
    if (depth >= LIMITS.nestingLevels) throw new Error('nesting is over the limit of 200 levels');
    for (const { key, value } of token.items) {
      for (const child of [key, value]) if (child) pending.push({ token: child, depth: depth + 1 });
    }
  }
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  for (let length = path.length; length >= 0; length--) {
    const node = document.getIn(path.slice(0, length), true) as { range?: number[] } | undefined;
    if (node?.range) return node.range[0] ?? 0;
  }
  return 0;
}
