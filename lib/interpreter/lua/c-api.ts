import { LuaWasm } from 'wasmoon';

/** An address in the engine's memory. */
export type Pointer = number;

/**
 * The part of Lua's C API that is used, as wasmoon's module exports it. Its own wrappers check and
 * convert every argument, which is most of the time that a short script takes.
 */
export interface CApi {
  /** Replaced whenever the memory grows. */
  HEAPU8: Uint8Array;
  _malloc(size: number): Pointer;
  _realloc(pointer: Pointer, size: number): Pointer;
  _free(pointer: Pointer): void;
  addFunction(callback: (...parameters: number[]) => number | void, signature: string): Pointer;

  _lua_newstate(allocator: Pointer, data: Pointer): Pointer;
  _luaL_openlibs(state: Pointer): void;
  _lua_getglobal(state: Pointer, name: Pointer): number;
  _lua_sethook(state: Pointer, hook: Pointer, mask: number, count: number): void;
  _luaL_loadbufferx(
    state: Pointer,
    code: Pointer,
    length: number,
    name: Pointer,
    mode: Pointer,
  ): number;
  _lua_pcallk(
    state: Pointer,
    parameters: number,
    results: number,
    handler: number,
    context: number,
    continuation: Pointer,
  ): number;
  _lua_error(state: Pointer): number;
  _luaL_checkstack(state: Pointer, slots: number, message: Pointer): void;
  _lua_gettop(state: Pointer): number;
  _lua_settop(state: Pointer, index: number): void;
  _lua_pushvalue(state: Pointer, index: number): void;

  _lua_pushnil(state: Pointer): void;
  _lua_pushboolean(state: Pointer, value: number): void;
  _lua_pushnumber(state: Pointer, value: number): void;
  _lua_pushlstring(state: Pointer, bytes: Pointer, length: number): Pointer;
  _lua_pushcclosure(state: Pointer, callback: Pointer, upvalues: number): void;
  _lua_createtable(state: Pointer, items: number, fields: number): void;

  _lua_type(state: Pointer, index: number): number;
  _lua_toboolean(state: Pointer, index: number): number;
  _lua_tonumberx(state: Pointer, index: number, isNumber: Pointer): number;
  _lua_tolstring(state: Pointer, index: number, length: Pointer): Pointer;
  _lua_topointer(state: Pointer, index: number): Pointer;

  _lua_rawset(state: Pointer, index: number): void;
  _lua_rawgetp(state: Pointer, index: number, key: Pointer): number;
  _lua_rawsetp(state: Pointer, index: number, key: Pointer): void;
  _lua_next(state: Pointer, index: number): number;
  _lua_getmetatable(state: Pointer, index: number): number;
  _lua_setmetatable(state: Pointer, index: number): number;
}

/** From lua.h. */
export const REGISTRY = -1_001_000;
export const COUNT_HOOK = 1 << 3;
export const TYPE_NAMES = [
  'nil',
  'boolean',
  'userdata',
  'number',
  'string',
  'table',
  'function',
  'userdata',
  'thread',
] as const;

/** wasmoon finds `glue.wasm` beside its own code, and so does its copy in the bundle. */
export async function loadCApi(): Promise<CApi> {
  return (await LuaWasm.initialize()).module as unknown as CApi;
}
