import { distance } from 'fastest-levenshtein';
import luaparse, { type Node } from 'luaparse';
import {
  INTERPRETER_OPERATIONS,
  type Purpose,
  type ScriptProblem,
} from '@/lib/api/features/interpreter-operations';
import { LIMITS } from '@/lib/api/limits';

export type Located = Node & { range: [number, number] };

/** A script's syntax. `nodes` has each node after those inside it, with its range in `text`. */
export interface Parsed {
  text: string;
  nodes: Located[];
}

export class ScriptError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }

  get problem(): ScriptProblem {
    return { message: this.message, ...(this.line !== undefined && { line: this.line }) };
  }
}

/** A long string or comment, a comment to the end of its line, or a quoted string. */
const STRING_OR_COMMENT =
  /(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)|--[^\r\n]*|"(?:[^"\\\r\n]|\\\r\n|\\[^])*"?|'(?:[^'\\\r\n]|\\\r\n|\\[^])*'?/g;

/** gopher-lua reads an escape that Lua 5.1 lacks, such as `\.`, as the character itself. */
function withoutUnknownEscapes(source: string): string {
  return source.replace(STRING_OR_COMMENT, (token) =>
    /^["']/.test(token)
      ? token.replace(/\\([^])/g, (escape, letter: string) =>
          /[abfnrtv\\"'\d\r\n]/.test(letter) ? escape : letter,
        )
      : token,
  );
}

/** gopher-lua's syntax is Lua 5.1 with `goto`, which is that of 5.2. Throws a ScriptError. */
export function parseScript(source: string): Parsed {
  if (Buffer.byteLength(source) > LIMITS.scriptBytes) {
    throw new ScriptError('the script is over the limit of 256 KiB');
  }
  // A first line that names an interpreter is skipped, as a comment would be.
  const text = withoutUnknownEscapes(source.replace(/^\ufeff/, '').replace(/^#!/, '--'));
  const nodes = new Set<Located>();
  try {
    luaparse.parse(text, {
      luaVersion: '5.2',
      comments: false,
      locations: true,
      ranges: true,
      onCreateNode: (node) => void nodes.add(node as Located),
    });
  } catch (error) {
    if (error instanceof RangeError) throw new ScriptError('the script is nested too deeply');
    const { message, line } = error as Error & { line?: number };
    throw new ScriptError(message.replace(/^\[\d+:\d+\] /, '').slice(0, 300), line);
  }
  return { text, nodes: [...nodes] };
}

/** Why a script could never run, if there is a reason that shows without running it. */
export function scriptProblem(source: string, purpose: Purpose): ScriptProblem | undefined {
  try {
    const { nodes } = parseScript(source);
    return purpose === 'ArgoHealth'
      ? undefined
      : missingFunction(nodes, INTERPRETER_OPERATIONS[purpose].luaFunction);
  } catch (error) {
    if (error instanceof ScriptError) return error.problem;
    throw error;
  }
}

function missingFunction(nodes: Node[], wanted: string): ScriptProblem | undefined {
  const lineOf = (node: Node | undefined): number => node?.loc?.start.line ?? 1;
  const globals = nodes.flatMap((node): Node[] => {
    if (node.type === 'AssignmentStatement') return node.variables;
    const isNamed = node.type === 'FunctionDeclaration' && !node.isLocal && node.identifier;
    return isNamed ? [node.identifier!] : [];
  });
  const local = nodes.find(
    (node) =>
      (node.type === 'FunctionDeclaration' && node.isLocal && nameOf(node.identifier) === wanted) ||
      (node.type === 'LocalStatement' && node.variables.some(({ name }) => name === wanted)),
  );
  if (globals.some((node) => nameOf(node) === wanted)) return undefined;
  if (local) return { message: `the function ${wanted} must not be local`, line: lineOf(local) };

  const functions = nodes.flatMap((node) =>
    node.type === 'FunctionDeclaration' && node.identifier ? [node.identifier] : [],
  );
  const remoteness = (node: Node): number => distance(nameOf(node).slice(0, 64), wanted);
  const [nearest] = functions.sort((left, right) => remoteness(left) - remoteness(right));
  const instead = nearest && nameOf(nearest) ? `, only ${nameOf(nearest)}` : '';
  return { message: `the script defines no function ${wanted}${instead}`, line: lineOf(nearest) };
}

/** The global that `name`, `_G.name` or `_G["name"]` stands for. */
function nameOf(node: Node | null): string {
  if (node?.type === 'Identifier') return node.name;
  if (node?.type === 'MemberExpression' && nameOf(node.base) === '_G') return node.identifier.name;
  const isIndexed = node?.type === 'IndexExpression' && nameOf(node.base) === '_G';
  return isIndexed && node.index.type === 'StringLiteral' ? node.index.raw.slice(1, -1) : '';
}
