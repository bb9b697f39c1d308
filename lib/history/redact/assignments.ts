import { classOfFlag, classOfName, classWithin, isCredential, type NameClass } from './names';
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

/** Where the next pair of a connection string, a query or a command begins. */
const NEXT_PAIR = /[;&,][ \t]*[a-z][\w .-]{0,40}=|[ \t]+(?:[a-z][\w.-]*=|--?[a-z]|#)|;[ \t]*$/i;

/** What follows the colon of an image or an address. */
const TAG_OR_PORT = /^(?:\d{1,5}|v?\d+\.[\w.-]+|v\d+|latest|main|stable|[\da-f]{7,40})(?![\w.-])/;

interface Assignment {
  name: string;
  sign: string;
  /** Where its name begins, and where its value does. */
  index: number;
  start: number;
}

/** The values that their names give away, in a file of settings, a command or a connection string. */
export function rangesByName(text: string, isMessage: boolean): Range[] {
  const ranges: Range[] = [];
  const hide = (nameClass: NameClass, range: Range): void => {
    if (isCredential(nameClass, text.slice(...range))) ranges.push(range);
  };
  /** The class that the last `name:` gave to the `value:` after it. */
  let labelled: NameClass = 'other';
  /** The end of the last map or list that has a credential's name, and of the last hidden value. */
  let blockEnd = 0;
  let hiddenEnd = 0;

  for (const { 0: whole, index, groups } of text.matchAll(ASSIGNMENT)) {
    if (index < hiddenEnd) continue;
    const { tag, attributes = '' } = groups!;
    const name = tag ? (LABEL.exec(attributes)?.[1] ?? tag) : groups!.name!;
    const start = index + whole.length + (tag ? attributes.length + 1 : 0);
    const assignment = { name, index, start, sign: tag ? '>' : groups!.sign! };
    if (/^(?:name|key)$/i.test(name)) {
      labelled = classOfName(/^\W{0,4}([\w.-]*)/.exec(text.slice(start, start + 140))![1]!);
      continue;
    }
    const isLabelled = /^value$/i.test(name) && labelled !== 'other';
    const outer = index < blockEnd ? 'credential' : 'other';
    const nameClass: NameClass = isLabelled ? labelled : classWithin(outer, name);
    if (isLabelled) labelled = 'other';
    if (nameClass !== 'credential' && nameClass !== 'likely') continue;
    if (isPartOfName(text, assignment, groups!.quote !== undefined)) continue;

    // What is nested in a block was read with it.
    if (index < blockEnd && text[start] === '[') continue;
    const block = tag ? undefined : blockOf(text, assignment);
    if (block?.isText) ranges.push(block.range);
    else if (block && nameClass === 'credential') {
      blockEnd = Math.max(blockEnd, block.range[1]);
      for (const item of itemsIn(text, block.range)) hide(nameClass, item);
    } else if (!block) {
      const range = valueOf(text, assignment, isMessage);
      if (range) hide(nameClass, range);
      if (range && ranges.at(-1) === range) hiddenEnd = range[1];
    }
  }

  for (const { 0: whole, index, groups } of text.matchAll(FLAG)) {
    const command = text
      .slice(Math.max(0, index - 512), index)
      .replace(/^[^]*(?:[|;]|&&|[^\\]\n)/, '');
    hide(classOfFlag(groups!.name!, command), wordAt(text, index + whole.length));
  }
  for (const { 0: whole, index, groups } of isMessage ? [] : text.matchAll(DIRECTIVE)) {
    hide(classOfName(groups!.name!), wordAt(text, index + whole.length));
  }
  return ranges;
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
  return until(new RegExp(`${NEXT_PAIR.source}|[\\s"']`, 'i'));
}
