import { messageOf } from '@/lib/api/errors';
import { INTERPRETER_OPERATIONS, type Inputs } from '@/lib/api/features/interpreter-operations';
import { LIMITS } from '@/lib/api/limits';
import { OUT_OF_MEMORY, TIMED_OUT, type Outcome, type Script } from '@/lib/interpreter/script';
import { COUNT_HOOK, loadCApi, REGISTRY, type CApi, type Pointer } from './c-api';
import { formatNumber } from './go-formats';
import { HOST_FUNCTIONS } from './host-functions';
import { PRELUDE } from './prelude';
import { argumentsFor, resultsOf, returnsWanted } from './results';
import { rewrite } from './rewrite';
import { ScriptError } from './syntax';
import { Values } from './values';

/** Keys of Lua's registry: the prelude's `call`, and from there on the compiled scripts. */
const CALL = 2;
const FIRST_CHUNK = 3;

/** Each draft of the workbench is a script of its own. */
const MOST_CHUNKS = 512;

const INSTRUCTIONS_PER_CHECK = 1000;

/**
 * A thousand instructions never take this long, so the process was paused, which is not the
 * script's fault. If it was one slow C function after all, the watchdog ends the call.
 */
const STALL_MS = 400;

/** A call's memory cap counts from what is in use, so it could also spend any garbage left to it. */
const MOST_GARBAGE_BYTES = 4 * 1024 * 1024;

const MOST_PRINTS = 100;
const LONGEST_TEXT = 1000;

/** Lua's own message, which no script has a reason to raise after an allocation was refused. */
const LUA_OUT_OF_MEMORY = 'not enough memory';

interface Call {
  script: Script;
  inputs: Inputs;
  deadline: number;
  /** When the hook last ran, and whether a stall has been made up for. */
  checkedAt: number;
  wasExcused?: boolean;
  mostBytes: number;
  wasRefusedMemory?: boolean;
  ranAway?: string;
  line?: number;
  returned: unknown[];
  printed: string[];
}

/**
 * Runs scripts in this thread, each call with fresh globals and within the limits of time and
 * memory. Only a call that sticks inside one C function, such as a pattern match, can outlast them.
 */
export class Engine {
  private readonly state: Pointer;
  private readonly values: Values;
  /** By script id, the least recently used first: its key in the registry. */
  private readonly chunks = new Map<string, Pointer>();
  /** A broken script may be called for every object of its kind. */
  private lastRefused: { id: string; error: unknown } | undefined;
  private usedBytes = 0;
  private bytesAfterCollection = 0;
  private call: Call | undefined;

  static async load(): Promise<Engine> {
    return new Engine(await loadCApi());
  }

  private constructor(private readonly c: CApi) {
    const allocator = c.addFunction((_, at, from, to) => this.allocate(at, from, to), 'iiiii');
    const state = (this.state = c._lua_newstate(allocator, 0));
    this.values = new Values(c, state);
    c._luaL_openlibs(state);
    this.load(PRELUDE, '=prelude');
    this.pushHost();
    if (c._lua_pcallk(state, 1, 2, 0, 0, 0) !== 0) throw this.takeError();
    this.values.adoptMetatable();
    c._lua_rawsetp(state, REGISTRY, CALL);
    const hook = c.addFunction(() => this.checkDeadline(), 'vii');
    c._lua_sethook(state, hook, COUNT_HOOK, INSTRUCTIONS_PER_CHECK);
  }

  /** Returns its key in the registry, or throws a ScriptError. */
  compile({ id, source }: Script): Pointer {
    const { chunks } = this;
    let key = chunks.get(id);
    if (key === undefined) {
      if (this.lastRefused?.id === id) throw this.lastRefused.error;
      try {
        this.load(rewrite(source), '=script');
      } catch (error) {
        this.lastRefused = { id, error };
        throw error;
      }
      const [oldest] = chunks.size >= MOST_CHUNKS ? chunks : [];
      key = oldest?.[1] ?? FIRST_CHUNK + chunks.size;
      if (oldest) chunks.delete(oldest[0]);
      this.c._lua_rawsetp(this.state, REGISTRY, key);
    }
    chunks.delete(id);
    chunks.set(id, key);
    return key;
  }

  /** `onStart` is called once the script is compiled, when its time limit begins. */
  run(script: Script, inputs: Inputs, onStart?: () => void): Outcome {
    const printed: string[] = [];
    let start = performance.now();
    const finish = (outcome: Partial<Outcome>): Outcome => ({
      ...outcome,
      ...(printed.length > 0 && { printed }),
      milliseconds: performance.now() - start,
    });
    try {
      const chunk = this.compile(script);
      onStart?.();
      start = performance.now();
      this.call = {
        script,
        inputs,
        printed,
        returned: [],
        deadline: start + LIMITS.callMilliseconds,
        checkedAt: start,
        mostBytes: Infinity,
      };
      this.perform(chunk, this.call);
      return finish({ results: resultsOf(script.purpose, this.call.returned, inputs) });
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      const { ranAway, line = error.line } = this.call ?? {};
      const { problem } = new ScriptError(ranAway ?? error.message, line);
      return finish({ error: problem, ...(ranAway && { ranAway: true }) });
    } finally {
      this.call = undefined;
      this.values.forget();
      this.collectGarbage();
    }
  }

  private collectGarbage(): void {
    if (this.usedBytes - this.bytesAfterCollection <= MOST_GARBAGE_BYTES) return;
    const { c, state, values } = this;
    // wasmoon does not export lua_gc. Scripts have their own globals, so this one is Lua's own.
    const [name] = values.encode('collectgarbage\0');
    c._lua_getglobal(state, name);
    if (c._lua_pcallk(state, 0, 0, 0, 0, 0) !== 0) throw this.takeError();
    this.bytesAfterCollection = this.usedBytes;
  }

  private perform(chunk: Pointer, call: Call): void {
    const { c, state, values } = this;
    const { profile, purpose } = call.script;
    c._lua_rawgetp(state, REGISTRY, CALL);
    c._lua_rawgetp(state, REGISTRY, chunk);
    values.push(profile);
    values.push(purpose === 'ArgoHealth' ? null : INTERPRETER_OPERATIONS[purpose].luaFunction);
    call.mostBytes = this.usedBytes + LIMITS.callBytes;
    if (c._lua_pcallk(state, 3, 0, 0, 0, 0) !== 0) throw this.takeError();
  }

  private load(code: string, name: string): void {
    const { c, state, values } = this;
    // The chunk's name follows its code, as a C string.
    const [start, length] = values.encode(`${code}${name}\0`);
    const codeLength = length - name.length - 1;
    if (c._luaL_loadbufferx(state, start, codeLength, start + codeLength, 0) !== 0) {
      throw this.takeError();
    }
  }

  private takeError(): ScriptError {
    const type = this.values.typeAt(-1);
    const text = type === 'string' ? this.values.text(-1) : `the script raised a ${type}`;
    this.c._lua_settop(this.state, 0);
    const [position = '', source, line] = /^(script|prelude):(\d+): /.exec(text) ?? [];
    const message = text.slice(position.length, position.length + LONGEST_TEXT);
    return new ScriptError(message, source === 'script' ? Number(line) : undefined);
  }

  private allocate(pointer: Pointer, oldSize: number, newSize: number): Pointer {
    // For a new block, Lua passes the type of what it will hold as the old size.
    const growth = newSize - (pointer ? oldSize : 0);
    if (this.call && growth > 0 && this.usedBytes + growth > this.call.mostBytes) {
      this.call.wasRefusedMemory = true;
      return 0;
    }
    // A size of 2 GiB or more arrives as a negative number.
    if (newSize < 0) return 0;
    this.usedBytes += growth;
    if (newSize > 0) return this.c._realloc(pointer, newSize);
    this.c._free(pointer);
    return 0;
  }

  private checkDeadline(): void {
    const { call } = this;
    const now = performance.now();
    if (!call) return;
    const gap = now - call.checkedAt;
    call.checkedAt = now;
    if (gap > STALL_MS && !call.wasExcused) {
      call.wasExcused = true;
      call.deadline += gap;
    }
    if (now >= call.deadline) this.raise((call.ranAway ??= TIMED_OUT));
  }

  /** It does not return: Lua unwinds through this frame with an exception that is no Error. */
  private raise(message: string): number {
    this.values.push(message);
    return this.c._lua_error(this.state);
  }

  private pushHost(): void {
    const { c, state, values } = this;
    const give = (...results: unknown[]): number => {
      for (const result of results) values.push(result);
      return results.length;
    };
    const functions: Record<string, (call: Call, count: number) => number | void> = {
      fill: () => values.fill(1),
      formatNumber: () => give(formatNumber(c._lua_tonumberx(state, 1, 0))),
      inputs: ({ script, inputs }) => give(...argumentsFor(script.purpose, inputs)),
      noteLine: (call) => void (call.line = c._lua_tonumberx(state, 1, 0)),
      print({ printed }) {
        if (printed.length < MOST_PRINTS) printed.push(values.text(1).slice(0, LONGEST_TEXT));
      },
      deliver(call, count) {
        call.returned = returnsWanted(call.script.purpose, count).map((index) =>
          index >= 1 && index <= count ? values.read(index) : null,
        );
      },
      isRunaway(call) {
        const isRefusal = values.typeAt(1) === 'string' && values.text(1) === LUA_OUT_OF_MEMORY;
        if (isRefusal && call.wasRefusedMemory) call.ranAway ??= OUT_OF_MEMORY;
        return give(call.ranAway !== undefined);
      },
    };
    for (const [name, answer] of Object.entries(HOST_FUNCTIONS)) {
      functions[name] = (_, count) =>
        give(answer(...Array.from({ length: count }, (_, index) => values.read(index + 1))));
    }

    c._lua_createtable(state, 0, 0);
    for (const [name, answer] of Object.entries(functions)) {
      const callback = (): number => {
        try {
          return answer(this.call!, c._lua_gettop(state)) ?? 0;
        } catch (error) {
          if (!(error instanceof Error)) throw error;
          return this.raise((name in HOST_FUNCTIONS ? `${name}: ` : '') + messageOf(error));
        }
      };
      values.push(name);
      c._lua_pushcclosure(state, c.addFunction(callback, 'ii'), 0);
      c._lua_rawset(state, -3);
    }
  }
}
