const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_BRACE, CLOSE_BRACE] = [0x7b, 0x7d];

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
    const [start, keyEnd] = [at, endOfString(json, at)];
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

function endOfValue(json: Buffer, start: number): number {
  let [at, depth] = [start, 0];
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

/** The object with these fields in place of its own. One that is undefined is left out. */
export function withFields(
  json: Buffer,
  members: Member[],
  fields: Record<string, Buffer[] | undefined>,
): Buffer[] {
  const own = members
    .filter(({ key }) => !Object.hasOwn(fields, key))
    .map(({ start, end }) => [json.subarray(start, end)]);
  const given = Object.entries(fields).flatMap(([key, value]) =>
    value ? [[Buffer.from(`"${key}":`), ...value]] : [],
  );
  const parts = [...own, ...given].flatMap((part) => [SEPARATOR, ...part]);
  return [OPENING, ...parts.slice(1), CLOSING];
}

const [OPENING, SEPARATOR, CLOSING] = ['{', ',', '}'].map((text) => Buffer.from(text)) as [
  Buffer,
  Buffer,
  Buffer,
];
