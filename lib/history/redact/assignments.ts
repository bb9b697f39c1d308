import { isCredential, nameAfterFlag, nameOfKeyIn, nameWithin, suggestsCredential } from './names';
import type { Range } from './shapes';

/** `name=`, `name:`, `"name":`, `name =>`, `define('name',` and `<name>`, up to where the value begins. */
const ASSIGNMENT =
  /(?<![\w.-])(?<name>[\w.-]{1,128})(?<quote>\\*["']\]?)?[ \t]{0,64}(?<sign>=>|:=|:(?!\/\/)|=(?!= )|(?<=\(["'][\w.-]{1,128}["']),)[ \t]*|<(?<tag>[\w.:-]{1,128})(?=(?<attributes>(?: [^<>]{0,256})?)>)/g;

/** As in `<entry key="password">`, unless the value is an attribute too. */
const LABEL = /^(?!.*\bvalue=).*?\b(?:name|key)="([^"]+)"(?!.*\/$)/;

/** `--name value`. */
const FLAG =
  /(?<![^\s"'[])(?<name>--?[a-zA-Z][\w.-]{0,128})(?:["'], *|[ \t]+(?:\\\n\s*)?)(?![-=])/g;

/** `name value` alone on a line, as Redis, Fluent Bit, Mosquitto and keepalived have it. */
const DIRECTIVE =
  /^[ \t]*(?:#[ \t]*)?(?:(?:config set|set|(?:set)?env|\w*header|\w+_param)[ \t]+\$?)?(?<name>[\w.-]{1,128})[ \t]+(?![=:]|\{\s)(?="[^"\n]*"|'[^'\n]*'|\S+[ \t]*(?:#.*)?\r?$)/gim;

/** With these, nginx names where a request goes. */
const NGINX_UPSTREAM = /^(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass$/;

/** A variable of a shell or of nginx. */
const VARIABLE = /^\$(?:[A-Z_]+|[a-z]+(?:_[a-z]+)+|host)$/;

/** The `name:` of an item that has its `value:` first, on the next line or in the same braces. */
const LATER_LABEL = /^(?:[^\n]*\n[ \t]*|[^\n{}]*?, *)["']?(?:name|key|path)["']?: *["']?([\w./-]+)/;

/** Where the next pair of a connection string, a query or a command begins. */
const NEXT_PAIR = /[;,][ \t]*[a-z][\w .-]{0,40}=|[ \t]+(?:[a-z][\w.-]*=|--?[a-z])|;[ \t]*$/i;

/** What follows the colon of an image or an address. */
const TAG_OR_PORT = /^(?:\d{1,5}|v?\d+\.[\w.-]+|v\d+|latest|main|stable|[\da-f]{7,40})(?![\w.-])/;

interface Assignment {
  name: string;
  sign: string;
  /** Where its name begins, and where its value does. */
  index: number;
  start: number;
}

/**
 * Finds the values whose names show them to be credentials, in a file of settings, a command or a
 * connection string. Every name in a file counts as nested in the name of the `file`.
 */
export function rangesByName(text: string, isMessage: boolean, file = ''): Range[] {
  const ranges: Range[] = [];
  const hide = (name: string, range: Range): void => {
    const value = text.slice(...range);
    if (!VARIABLE.test(value) && isCredential(name, value)) ranges.push(range);
  };
  /** What the last `name:` called the `value:` after it. */
  let label = '';
  /** The last map or list that has a credential's name. */
  let outer = { name: '', end: 0 };
  let hiddenEnd = 0;

  for (const { 0: whole, index, groups } of text.matchAll(ASSIGNMENT)) {
    if (index < hiddenEnd) continue;
    const { tag, attributes = '' } = groups!;
    const written = tag ? (LABEL.exec(attributes)?.[1] ?? tag) : groups!.name!;
    const start = index + whole.length + (tag ? attributes.length + 1 : 0);
    const assignment = { name: written, index, start, sign: tag ? '>' : groups!.sign! };
    const next = text.slice(start, start + 512);
    let own = written;
    if (/^value$/i.test(written)) {
      const later = LATER_LABEL.exec(next)?.[1];
      const isFirst = later !== undefined && /[-{]\s*["']?$/.test(leadOf(text, index));
      own = suggestsCredential(label) && !isFirst ? label : lastSegment(later ?? written);
      label = '';
    } else if (/^(?:name|key|path)$/i.test(written)) {
      const isPointer = label !== '' && /^key$/i.test(written);
      const given = lastSegment(/^\W{0,4}([\w./-]*)/.exec(next)![1]!);
      if (!suggestsCredential(label) || !/^path$/i.test(written)) label = given;
      if (isPointer) own = 'key field';
      else if (written === 'key') own = nameOfKeyIn(parentOf(text, index));
    }
    const name = nameWithin(index < outer.end ? outer.name : file, own);
    if (!suggestsCredential(name)) continue;
    if (isPartOfName(text, assignment, groups!.quote !== undefined)) continue;

    // What is nested in a block was read with it.
    if (index < outer.end && text[start] === '[') continue;
    const block = tag ? undefined : blockOf(text, assignment);
    if (block?.isText) ranges.push(block.range);
    else if (block) {
      if (block.range[1] > outer.end) outer = { name, end: block.range[1] };
      for (const item of itemsIn(text, block.range)) hide(name, item);
    } else {
      const range = valueOf(text, assignment, isMessage);
      if (range) hide(name, range);
      if (range && ranges.at(-1) === range) hiddenEnd = range[1];
    }
  }

  for (const { 0: whole, index, groups } of text.matchAll(FLAG)) {
    const command = text
      .slice(Math.max(0, index - 512), index)
      .replace(/^[^]*(?:[|;]|&&|[^\\]\n)/, '');
    hide(nameAfterFlag(groups!.name!, command), wordAt(text, index + whole.length));
  }
  for (const { 0: whole, index, groups } of isMessage ? [] : text.matchAll(DIRECTIVE)) {
    const name = groups!.name!;
    if (!NGINX_UPSTREAM.test(name)) hide(name, wordAt(text, index + whole.length));
  }
  return ranges;
}

/** A JSON patch names its value by a path. Whatever lies under `stringData` is a Secret's. */
export function lastSegment(path: string): string {
  return /^\/?stringData\//.test(path) ? 'secret' : path.slice(path.lastIndexOf('/') + 1);
}

/** The name of the map that the name at `index` is in, if that is within a few lines. */
function parentOf(text: string, index: number): string {
  const lines = text.slice(Math.max(0, index - 512), index).split('\n');
  const lead = lines.pop()!;
  const depth = lead.search(/\S|$/);
  const opening = lead.includes('{')
    ? lead.slice(0, lead.lastIndexOf('{'))
    : lines.findLast((line) => line.trim() !== '' && line.search(/\S/) < depth);
  return /(?<![\w.-])([\w.-]+)\\*["']?:[ {\r]*$/.exec(opening ?? '')?.[1] ?? '';
}

/** The colon of `auth-service:2.3.0`, `http://auth:8080` or an ARN assigns nothing. */
function isPartOfName(
  text: string,
  { name, sign, index, start }: Assignment,
  isQuoted: boolean,
): boolean {
  if (sign !== ':' || isQuoted || text[start - 1] !== ':') return false;
  const rest = text.slice(start, start + 64);
  if (/^(?:[\r\n"']|$)/.test(rest)) return false;
  if (/[/@:]/.test(text[index - 1] ?? '') || rest.startsWith(':')) return true;
  if (/(?:passw(?:or)?d|pwd|key|(?:api|access|auth)[-_]?token)$/i.test(name)) return false;
  return /^(?:auth|[a-z\d]+(?:-[a-z\d]+)+)$/.test(name) || TAG_OR_PORT.test(rest);
}

function lineEnd(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end - Number(text[end - 1] === '\r' && end > from);
}

/** What stands before the name on its line. */
function leadOf(text: string, index: number): string {
  const before = text.slice(Math.max(0, index - 256), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}

/** The end of the lines after `from` that are indented further, or are items of a list. */
function indentedEnd(text: string, from: number, indent: number): number {
  let end = lineEnd(text, from);
  for (let start = text.indexOf('\n', end) + 1; start > 0; start = text.indexOf('\n', start) + 1) {
    const line = text.slice(start, lineEnd(text, start));
    const depth = line.search(/\S/);
    if (depth < 0) continue;
    if (depth < indent || (depth === indent && !/^\s*(?:- |"[^"]*"[^:]*$)/.test(line))) break;
    end = start + line.length;
  }
  return end;
}

/** A value that is a map, a list or a text of several lines. */
function blockOf(
  text: string,
  { index, start, sign }: Assignment,
): { range: Range; isText: boolean } | undefined {
  const rest = text.slice(start, Math.min(lineEnd(text, start), start + 64));
  const closer = /^\[/.test(rest) ? ']' : /^\{\s*(?:$|\\*["']|\w+:)/.test(rest) ? '}' : undefined;
  if (closer)
    return { range: [start, text.indexOf(closer, start) + 1 || text.length], isText: false };
  if (sign !== ':' || !/^(?:[|>][+\d-]*)?\s*(?:#.*)?$/.test(rest)) return undefined;
  const indent = leadOf(text, index).replace(/["']$/, '').length;
  return { range: [start, indentedEnd(text, start, indent)], isText: /^[|>]/.test(rest) };
}

/** The values in a map or list that have no name of their own. */
function itemsIn(text: string, [start, end]: Range): Range[] {
  const block = text.slice(start, end);
  const items = /^[[{]/.test(block)
    ? /(?<=^\[|,)\s*\\*["']?([^\s"'\\,:{}[\]]+)\\*["']?\s*(?=[,\]])/dg
    : /\n[ \t]*(?:- +)?(?!- |#|["']?[\w./-]+["']?:(?:\s|$))(\S[^\r\n]*)/dg;
  return [...block.matchAll(items)].map(({ indices }) => {
    const [from, to] = indices![1]!;
    return [start + from, start + to];
  });
}

/** The inside of the quotes that begin at `start`. */
function quotedAt(text: string, start: number): Range | undefined {
  const quote = /^(?:"""|\\*["'`])/.exec(text.slice(start, start + 8))?.[0];
  if (!quote) return undefined;
  const from = start + quote.length;
  let end = text.indexOf(quote, from);
  while (end > 0 && (text[end - 1] === '\\' || (end > from && text.startsWith("''", end)))) {
    end = text.indexOf(quote, end + (text[end - 1] === '\\' ? 1 : 2));
  }
  return [from, end < 0 ? lineEnd(text, from) : end];
}

function wordAt(text: string, start: number): Range {
  const word = /^(?:\{\{.*?\}\}|[^\s"']*[^\s"';])/.exec(text.slice(start, start + 8192))?.[0] ?? '';
  return quotedAt(text, start) ?? [start, start + word.length];
}

/** Where a value ends. What follows it on its line, such as a host, is kept. */
function valueOf(text: string, assignment: Assignment, isMessage: boolean): Range | undefined {
  const { name, sign, index, start } = assignment;
  if (sign === '>') {
    const content = /^\s*(<!\[CDATA\[[^]*?\]\]>|[^<]*[^<\s])\s*<\//d.exec(
      text.slice(start, start + 8192),
    );
    return content?.indices![1]!.map((at) => start + at) as Range | undefined;
  }
  const quoted = quotedAt(text, start);
  if (quoted || sign === ',') return quoted;
  const lead = leadOf(text, index);
  const rest = text.slice(start, Math.min(lineEnd(text, start), start + 8192));
  const until = (stop: RegExp): Range => [start, start + (stop.exec(rest)?.index ?? rest.length)];
  const isOwnLine = !isMessage && /^[\s#-]*(?:export +)?["']?$/.test(lead);

  if (sign === ':') {
    // In "cannot refresh the token: connection refused", a sentence goes on.
    if (isMessage) return /passw/i.test(name) || /^\S*\d/.test(rest) ? until(/\s/) : undefined;
    if (/[{,]\s*\\*["']?$/.test(lead) || /["']\s*:\s*$/.test(text.slice(index, start)))
      return until(/\s*[,}\]]/);
    if (!isOwnLine || /["']$/.test(lead)) return until(/["']/);
    return [start, indentedEnd(text, start, lead.length)];
  }
  // ODBC puts a value with a semicolon in braces.
  if (/^\{[^{]/.test(rest)) return until(/(?<=\})(?:;|$)/);
  if (isOwnLine && rest.endsWith('\\')) return [start, indentedEnd(text, start, lead.length)];
  if (isOwnLine || /;\s*$/.test(lead))
    return until(new RegExp(`${NEXT_PAIR.source}|["']\\s*$`, 'i'));
  return until(new RegExp(`${NEXT_PAIR.source}|&[a-z][\\w.-]{0,40}=|[\\s"']`, 'i'));
}
