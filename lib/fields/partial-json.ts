import { BracketScanner } from '@/lib/sources/api-server/bracket-scanner';

/** A step into a field by its name, with `ITEMS` into every item of a list, or last into each field of a plain name at any depth. */
export type Descent = string | typeof ITEMS | { anywhere: string };

export const ITEMS = Symbol('items');

/** The parts of a JSON value that are to be parsed. */
export class Wanted {
  isWhole = false;
  readonly fields: { name: string; bytes: Buffer; wanted: Wanted }[] = [];
  items: Wanted | undefined;
  /** The value then reads as a list of objects that each have one such field. Nothing else of it may be wanted. */
  anywhere: { name: string; key: Buffer } | undefined;

  /** Also all that lies at the end of these steps. */
  add([step, ...rest]: Descent[]): this {
    if (step === undefined) this.isWhole = true;
    else if (step === ITEMS) (this.items ??= new Wanted()).add(rest);
    else if (typeof step === 'object')
      this.anywhere = { name: step.anywhere, key: Buffer.from(`${step.anywhere}":`) };
    else {
      const known = this.fields.find(({ name }) => name === step);
      if (known) known.wanted.add(rest);
      else
        this.fields.push({ name: step, bytes: Buffer.from(step), wanted: new Wanted().add(rest) });
    }
    return this;
  }
}

const WHOLE = new Wanted().add([]);

const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** With this prototype, `__proto__` is a key like any other. With none at all, V8 makes a slow hash table. */
const BARE: object = Object.create(null);

/** Down to here a list is long enough for a native search of its end to pay, as managedFields is. */
const SEARCHED_LEVEL = 2;

/**
 * Parses only the wanted parts of valid JSON. Stepping over a value takes a quarter of the time that
 * parsing it does, and nothing is read beyond the last field that is wanted.
 */
export function parsePartly(
  json: Buffer,
  wanted: Wanted,
  parse: (text: string) => unknown,
): unknown {
  return new PartialParser(json, parse).value(wanted, true);
}

class PartialParser {
  private at = 0;
  private readonly scanner = new BracketScanner(SEARCHED_LEVEL);

  constructor(
    private readonly json: Buffer,
    private readonly parse: (text: string) => unknown,
  ) {}

  /** `isLast` says that nothing after this value will be read, so its own end need not be found. */
  value(wanted: Wanted, isLast: boolean): unknown {
    const first = this.nextToken();
    if (wanted.anywhere) return this.fieldsWithin(wanted.anywhere);
    if (!wanted.isWhole && first === OPEN_OBJECT) return this.object(wanted, isLast);
    if (!wanted.isWhole && first === OPEN_ARRAY && wanted.items) return this.list(wanted.items);
    const start = this.at;
    if (first !== QUOTE) this.skipValue();
    else if (!this.skipString() && wanted.isWhole)
      return this.json.toString('utf8', start + 1, this.at - 1);
    return wanted.isWhole ? this.parse(this.json.toString('utf8', start, this.at)) : null;
  }

  private object({ fields }: Wanted, isLast: boolean): Record<string, unknown> {
    const object: Record<string, unknown> = Object.create(BARE);
    let left = fields.length;
    for (this.at++; this.nextToken() === QUOTE;) {
      if (left === 0 && isLast) return object;
      const start = this.at;
      const isEscaped = this.skipString();
      const field = left > 0 ? this.fieldNamed(fields, start, isEscaped) : undefined;
      if (field) {
        object[field.name] = this.value(field.wanted, --left === 0 && isLast);
      } else {
        this.nextToken();
        this.skipValue();
      }
    }
    this.at++;
    return object;
  }

  private list(wanted: Wanted): unknown[] {
    const items: unknown[] = [];
    for (this.at++; this.nextToken() !== CLOSE_ARRAY && this.at < this.json.length;)
      items.push(this.value(wanted, false));
    this.at++;
    return items;
  }

  /** Within a string every quote has a backslash before it, so a search finds keys alone. */
  private fieldsWithin({ name, key }: NonNullable<Wanted['anywhere']>): unknown[] {
    const { json } = this;
    const start = this.at;
    this.skipValue();
    const within = json.subarray(0, this.at);
    const found: unknown[] = [];
    for (let at = within.indexOf(key, start); at >= 0; at = within.indexOf(key, this.at)) {
      this.at = at + key.length;
      if (json[at - 1] === QUOTE && json[at - 2] !== BACKSLASH)
        found.push({ [name]: this.value(WHOLE, false) });
    }
    this.at = within.length;
    return found;
  }

  /** The key that has just been stepped over began at `start`. */
  private fieldNamed(
    fields: Wanted['fields'],
    start: number,
    isEscaped: boolean,
  ): Wanted['fields'][number] | undefined {
    const { json, at } = this;
    if (isEscaped) {
      const key: unknown = JSON.parse(json.toString('utf8', start, at));
      return fields.find(({ name }) => name === key);
    }
    const length = at - start - 2;
    for (const field of fields) {
      const { bytes } = field;
      if (bytes.length !== length) continue;
      let same = 0;
      while (same < length && bytes[same] === json[start + 1 + same]) same++;
      if (same === length) return field;
    }
    return undefined;
  }

  /** Steps over white space and separators, and returns the byte that follows. */
  private nextToken(): number | undefined {
    let byte = this.json[this.at];
    while (byte! <= SPACE || byte === COMMA || byte === COLON) byte = this.json[++this.at];
    return byte;
  }

  /** Returns whether it has an escape. */
  private skipString(): boolean {
    const { json } = this;
    let isEscaped = false;
    let at = this.at + 1;
    for (; at < json.length && json[at] !== QUOTE; at++) {
      if (json[at] !== BACKSLASH) continue;
      isEscaped = true;
      at++;
    }
    this.at = at + 1;
    return isEscaped;
  }

  private skipValue(): void {
    const { json, scanner } = this;
    const first = json[this.at];
    if (first === QUOTE) return void this.skipString();
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) {
      let byte = json[++this.at]!;
      while (byte > SPACE && byte !== COMMA && (byte | 0x20) !== CLOSE_OBJECT)
        byte = json[++this.at]!;
      return;
    }
    do {
      const bracket = scanner.next(json, this.at);
      if (bracket < 0) throw new SyntaxError('The JSON ends within a value.');
      this.at = scanner.isOpening ? scanner.skipArray(json, bracket) : bracket + 1;
    } while (scanner.depth > 0);
  }
}
