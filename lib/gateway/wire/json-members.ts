const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** One field of a JSON object, by where its key begins and where its value begins and ends. */
export interface Member {
  key: string;
  start: number;
  valueStart: number;
  end: number;
}

/**
 * The fields of the object whose brace is the first at or after `from`. It stops at the value of
 * `last`, whose end is given as its start. Nothing is parsed, so a change to one field can leave
 * every other byte as it was. The JSON must be valid.
 */
export function membersOf(json: Buffer, from: number, last?: string): Member[] {
  const members: Member[] = [];
  let at = json.indexOf(OPEN_BRACE, from) + 1;
  for (;;) {
    while (at < json.length && json[at] !== QUOTE && json[at] !== CLOSE_BRACE) at++;
    if (json[at] !== QUOTE) return members;
    const start = at;
    const keyEnd = endOfString(json, at);
    let valueStart = json.indexOf(':', keyEnd) + 1;
    while (json[valueStart]! <= 0x20) valueStart++;
    const key = json.toString('utf8', start + 1, keyEnd - 1);
    at = key === last ? valueStart : endOfValue(json, valueStart);
    members.push({ key, start, valueStart, end: at });
    if (key === last) return members;
  }
}

function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

export function endOfValue(json: Buffer, start: number): number {
  let at = start;
  let depth = 0;
  while (at < json.length) {
    const byte = json[at]!;
    // With bit 0x20 set, a square bracket reads as a brace.
    const isClosing = (byte | 0x20) === CLOSE_BRACE;
    if (depth === 0 && (isClosing || byte === COMMA)) break;
    if (isClosing) depth--;
    else if ((byte | 0x20) === OPEN_BRACE) depth++;
    at = byte === QUOTE ? endOfString(json, at) : at + 1;
  }
  return at;
}

/**
 * All of the JSON, with these fields in place of their namesakes in the object at `from`. One that
 * is undefined is left out. The last member stays last, so it may be one whose value was not read.
 */
export function withFields(
  json: Buffer,
  from: number,
  members: Member[],
  fields: Record<string, unknown>,
): Buffer[] {
  const inside = json.indexOf(OPEN_BRACE, from) + 1;
  const last = members.at(-1);
  const isKept = ({ key }: Member): boolean => !Object.hasOwn(fields, key);
  const parts: Buffer[] = [];
  for (let first = 0, end = 0; first < members.length - 1; first = ++end) {
    while (end < members.length - 1 && isKept(members[end]!)) end++;
    if (end > first) parts.push(json.subarray(members[first]!.start, members[end - 1]!.end));
  }
  const given = JSON.stringify(fields).slice(1, -1);
  if (given) parts.push(Buffer.from(given));
  if (last && isKept(last)) parts.push(json.subarray(last.start, last.end));

  const whole = [json.subarray(0, inside)];
  for (const part of parts) whole.push(...(whole.length > 1 ? [SEPARATOR, part] : [part]));
  return [...whole, json.subarray(last?.end ?? inside)];
}

const SEPARATOR = Buffer.from(',');
