import { LIMITS } from '@/lib/api/limits';
import { compareText } from '@/lib/kube/text';
import { REGISTRY, TYPE_NAMES, type CApi, type Pointer } from './c-api';
import { Deferred } from './deferred';
import { ScriptError } from './syntax';

/** The registry's key for the metatable of tables that are not filled yet. */
const UNFILLED: Pointer = 1;

const SHORT_TEXT_BYTES = 16 * 1024;

/** What a value costs to hold outside Lua, beside its text. */
const BYTES_PER_VALUE = 16;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * Moves JSON values on to Lua's stack and off it, as Karmada does.
 *
 * A script reads a few fields of an object of hundreds. So a table goes in empty, and is filled one
 * level deep when it is first touched. That makes a call ten times as quick.
 */
export class Values {
  private unfilled = new Map<Pointer, object>();
  private unfilledMetatable: Pointer = 0;
  private readonly shortText: Pointer;
  private readonly length: Pointer;
  private longText: Pointer = 0;

  constructor(
    private readonly c: CApi,
    private readonly state: Pointer,
  ) {
    this.shortText = c._malloc(SHORT_TEXT_BYTES);
    this.length = c._malloc(4);
  }

  /** Takes the metatable for unfilled tables from the top of the stack. */
  adoptMetatable(): void {
    this.unfilledMetatable = this.c._lua_topointer(this.state, -1);
    this.c._lua_rawsetp(this.state, REGISTRY, UNFILLED);
  }

  /** The end of a call. */
  forget(): void {
    // A cleared Map leaves a chain of its old tables, which keeps their objects until a full collection.
    this.unfilled = new Map();
    this.c._free(this.longText);
    this.longText = 0;
  }

  typeAt(index: number): (typeof TYPE_NAMES)[number] {
    return TYPE_NAMES[this.c._lua_type(this.state, index)] ?? 'nil';
  }

  /** The text's bytes in the engine's memory, which are valid until the next call. */
  encode(text: string): [Pointer, number] {
    const { c } = this;
    let start = this.shortText;
    let room = SHORT_TEXT_BYTES;
    if (text.length * 3 > room) {
      room = Buffer.byteLength(text);
      start = this.longText = c._realloc(this.longText, room);
    }
    const heap = c.HEAPU8;
    let length = 0;
    while (length < text.length && text.charCodeAt(length) < 0x80) {
      heap[start + length] = text.charCodeAt(length++);
    }
    if (length === text.length) return [start, length];
    return [start, encoder.encodeInto(text, heap.subarray(start, start + room)).written];
  }

  push(value: unknown): void {
    const { c, state } = this;
    if (typeof value === 'string') c._lua_pushlstring(state, ...this.encode(value));
    else if (typeof value === 'boolean') c._lua_pushboolean(state, Number(value));
    else if (value === null || value === undefined) c._lua_pushnil(state);
    else if (typeof value !== 'object') c._lua_pushnumber(state, Number(value));
    else {
      c._lua_createtable(state, 0, 0);
      c._lua_rawgetp(state, REGISTRY, UNFILLED);
      c._lua_setmetatable(state, -2);
      this.unfilled.set(c._lua_topointer(state, -1), value);
    }
  }

  /** Fills the table at this positive index, unless it is filled. A null is left out. */
  fill(index: number): void {
    const { c, state } = this;
    if (!c._lua_getmetatable(state, index)) return;
    const isUnfilled = c._lua_topointer(state, -1) === this.unfilledMetatable;
    c._lua_settop(state, -2);
    if (!isUnfilled) return;
    c._lua_pushnil(state);
    c._lua_setmetatable(state, index);
    const given = this.unfilled.get(c._lua_topointer(state, index))!;
    const source = given instanceof Deferred ? given.read() : given;
    let place = 0;
    for (const [key, value] of Object.entries(source)) {
      if (value === null || value === undefined) continue;
      this.push(Array.isArray(source) ? ++place : key);
      this.push(value);
      c._lua_rawset(state, index);
    }
  }

  /** The string at this index. */
  text(index: number): string {
    const { c } = this;
    const start = c._lua_tolstring(this.state, index, this.length);
    const length = new DataView(c.HEAPU8.buffer).getUint32(this.length, true);
    return decoder.decode(c.HEAPU8.subarray(start, start + length));
  }

  /** The value at this positive index as JSON, with `[]` for each empty table. */
  read(start: number): unknown {
    const { c, state } = this;
    const seen = new Set<Pointer>();
    let room = LIMITS.callBytes;

    const read = (index: number, depth: number): unknown => {
      const type = this.typeAt(index);
      const text = type === 'string' ? this.text(index) : '';
      room -= BYTES_PER_VALUE + text.length;
      if (room < 0) throw new ScriptError('a value is over the limit of 32 MiB');
      if (type === 'string') return text;
      if (type === 'nil') return null;
      if (type === 'boolean') return c._lua_toboolean(state, index) !== 0;
      if (type === 'table') return readTable(index, depth);
      if (type !== 'number') throw new ScriptError(`a ${type} cannot be turned into JSON`);
      const number = c._lua_tonumberx(state, index, 0);
      if (Number.isFinite(number)) return number;
      throw new ScriptError(`${number} cannot be turned into JSON`);
    };

    const readTable = (index: number, depth: number): unknown => {
      if (depth >= LIMITS.nestingLevels) {
        throw new ScriptError('a table is over the limit of 200 levels of nesting');
      }
      if (seen.size === seen.add(c._lua_topointer(state, index)).size) {
        throw new ScriptError('the same table appears twice in one value; copy it');
      }
      c._luaL_checkstack(state, 8, 0);
      this.fill(index);
      const entries: [unknown, unknown][] = [];
      const key = c._lua_gettop(state) + 1;
      for (c._lua_pushnil(state); c._lua_next(state, index); c._lua_settop(state, key)) {
        entries.push([read(key, depth + 1), read(key + 1, depth + 1)]);
      }
      return collect(entries);
    };

    return read(start, 0);
  }
}

function collect(entries: [unknown, unknown][]): unknown {
  if (entries.every((entry): entry is [number, unknown] => typeof entry[0] === 'number')) {
    entries.sort(([left], [right]) => left - right);
    if (entries.every(([key], place) => key === place + 1)) return entries.map(([, item]) => item);
    throw new ScriptError('a list has a hole in it');
  }
  if (entries.every((entry): entry is [string, unknown] => typeof entry[0] === 'string')) {
    return Object.fromEntries(entries.sort(([left], [right]) => compareText(left, right)));
  }
  throw new ScriptError('a table has keys that are not all text, nor all numbers');
}
