import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { OUT_OF_MEMORY, scriptOf, TIMED_OUT } from '@/lib/interpreter/script';
import { Engine } from './engine';
import { scriptProblem } from './syntax';

let engine;
beforeAll(async () => void (engine = await Engine.load()));

const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' } };

function run(purpose, source, inputs = {}, openLibs = true) {
  return engine.run(scriptOf({ name: 'test', openLibs }, purpose, source), {
    object: widget,
    ...inputs,
  });
}

/** The value of a function body, or its error. */
function evaluate(body, object = widget) {
  const source = `local kube = require("kube") local function f(obj) ${body}\nend
    function ReflectStatus(obj) return { value = f(obj) } end`;
  const { results, error } = run('InterpretStatus', source, { object });
  return results ? results.status.value : `error: ${error.message}`;
}

function argo(source, openLibs = true) {
  const { results, error } = run('ArgoHealth', source, {}, openLibs);
  return results ? results.health : `error: ${error.message}`;
}

test.each([
  ['"" .. 6/2', '3'],
  ['1/3 .. ""', '0.3333333333333333'],
  ['tostring(1234567.5)', '1.2345675e+06'],
  ['("a" .. (1 + 1)) .. #"abc" .. 0x10', 'a2316'],
  ['"" .. 4 * 1024 * 1024 * 1024', '4294967296'],
  ['tostring(1 % 0)', 'NaN'],
  ['9223372036854775807 + 1 > 0', true],
  ['string.format("%d%% %s %v %5.1f", 2.5, 4/2, "v", 2)', '2% 2 v   2.0'],
  ['table.concat({1, 2.5, "x"}, 0)', '102.50x'],
  ['tonumber("1e3") == nil and tonumber("1.5e3") + tonumber("ff", 16)', 1755],
  ['table.getn({1, 2}) + table.maxn({[7] = 1}) + math.pow(2, 3) + unpack({1})', 18],
  [String.raw`"a\.b\65" .. [[\.]] -- it's "\q"`, String.raw`a.bA\.`],
  ['("hello"):sub(1, 2.5):upper()', 'HE'],
  ['string.len(10)', 2],
  ['string.find("a1b", 1) .. string.match("x10", 10)', '210'],
  ['string.format("%t %d %s", true, nil)', 'true %!d(nil) %!s(MISSING)'],
  ['tostring(#"a" % #"") .. 2 ^ #"ab" .. -#"a"', 'NaN4-1'],
  ['"生产 🚀\\0" .. #"é"', '生产 🚀\u00002'],
  ['os.time{year=2001, month=2, day=3, hour="7"} - os.time{year=2001, month=2, day=3}', 0],
  [
    'os.date("%F %X %b %%", os.time{year=2001, month=2, day=3, min=4})',
    '2001-02-03 12:04:00 Feb %',
  ],
  ['kube.resourceAdd("1Gi", nil, "512Mi")', '1536Mi'],
  ['kube.getResourceQuantity("500m") + kube.getResourceQuantity(nil)', 0.5],
  ['kube.accuratePodRequirements({spec = {containers = {}}}) == nil', true],
  ['kube.getPodDependencies({spec = {containers = {}}}, nil) == nil', true],
])('%s is what gopher-lua makes of it', (expression, value) => {
  expect(evaluate(`return ${expression}`)).toBe(value);
});

test('goto works, and pairs follows the order of insertion', () => {
  const body = `local t, seen = {10, zeta = 1, ["mid"] = 2, alpha = 3}, ""
    t.omega = 4; t.beta = 5
    for key in pairs(t) do
      if key == "mid" then goto continue end
      seen = seen .. key .. " "
      ::continue::
    end
    return seen`;
  expect(evaluate(body)).toBe('1 zeta alpha omega beta ');
});

test('sorting keeps ties in order, and takes an inconsistent comparison', () => {
  const body = `table.sort(obj.items, function(a, b) return a.key < b.key end)
    table.sort(obj.same, function(a, b) return a >= b end)
    return obj.items`;
  fc.assert(
    fc.property(fc.array(fc.nat(4), { minLength: 1, maxLength: 60, size: 'max' }), (keys) => {
      const items = keys.map((key, place) => ({ key, place }));
      expect(evaluate(body, { items, same: keys })).toEqual(
        items.toSorted((a, b) => a.key - b.key),
      );
    }),
  );
});

test('a pause of the whole process is not held against a script', () => {
  // Reading this field stands for the pause.
  const object = {
    get paused() {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
      return true;
    },
  };
  expect(evaluate('local seen = obj.paused for i = 1, 1e4 do end return seen', object)).toBe(true);
});

test('an input is a real table to every function, however it is first touched', () => {
  const object = { a: [3, null, 1], b: { x: 1 }, c: ['p'], d: [1, 2], e: null, f: { k: 1 } };
  const body = `table.sort(obj.a) table.insert(obj.c, "q") obj.f.added = 2
    return { obj.a, (next(obj.b)), obj.c, #obj.d, type(obj.e), obj.f }`;
  expect(evaluate(body, object)).toEqual([[1, 3], 'x', ['p', 'q'], 2, 'nil', { k: 1, added: 2 }]);
});

test.each([
  ['return { 1, x = 2 }', 'keys that are not all text'],
  ['return { [1] = 1, [3] = 3 }', 'hole'],
  ['return f', 'a function cannot'],
  ['return 0/0', 'NaN cannot'],
  ['local t = { 1 } return { t, t }', 'the same table appears twice'],
  ['local t = {} for i = 1, 300 do t = { t } end return t', '200 levels'],
  ['return kube.resourceAdd(1)', 'resourceAdd: a quantity must be a string'],
  ['return kube.getResourceQuantity("-1")', 'negative'],
  ['return kube.getPodDependencies({})', 'two arguments'],
  ['return ("a"):gsub("a", "b")', 'gsub is not supported by Karmada'],
  ['return setmetatable({}, {})', 'setmetatable is not supported by Karmada'],
])('%s is an error that names its cause', (body, cause) => {
  expect(evaluate(body)).toMatch(new RegExp(`^error: .*${cause}`));
});

test('an error has its line, whether it comes from Lua, a library or the host', () => {
  const lineOf = (statement) =>
    run('InterpretHealth', `\r\nfunction InterpretHealth(obj)\r\n  ${statement}\r\nend`).error.line;
  const statements = ['local x = obj.a.b', 'pairs(nil)', 'require("kube").resourceAdd("x")'];
  expect(statements.map(lineOf)).toEqual([3, 3, 3]);
});

describe('empty tables', () => {
  const unchanged = 'function ReviseReplica(obj) return obj end';

  test('an object with both {} and [] passes through untouched', () => {
    const spec = { emptyDir: {}, args: [], items: [{ with: {}, list: [] }], 'a.b': { c: {} } };
    const object = { ...widget, spec };
    expect(run('ReviseReplica', unchanged, { object }).results.revised).toEqual(object);
    const retain =
      'function Retain(desired, observed) desired.spec = observed.spec return desired end';
    expect(run('Retain', retain, { observed: object }).results.retained).toEqual(object);
  });

  test('any JSON without nulls and lists of lists passes through untouched', () => {
    const leaf = fc.oneof(fc.string({ unit: 'grapheme' }), fc.boolean(), fc.integer());
    const { map } = fc.letrec((tie) => ({
      map: fc.dictionary(fc.string(), fc.oneof({ maxDepth: 3 }, leaf, tie('map'), fc.array(leaf)), {
        maxKeys: 4,
      }),
    }));
    fc.assert(
      fc.property(map, (spec) => {
        const object = { ...widget, spec };
        expect(run('ReviseReplica', unchanged, { object }).results.revised).toEqual(object);
      }),
    );
  });

  test('one that no input had is removed, in one pass', () => {
    const status = 'function ReflectStatus() return { gone = {}, stays = { gone = {} } } end';
    expect(run('InterpretStatus', status).results).toEqual({ status: { stays: {} } });
    expect(run('InterpretStatus', 'function ReflectStatus() return {} end').results.status).toEqual(
      {},
    );
  });
});

describe('results', () => {
  test('replicas are cut to a whole number, and requirements become canonical', () => {
    const source = `function GetReplicas() return 2.9,
      { resourceRequest = { cpu = 0.5, memory = "1024Mi" }, unknown = 1, namespace = "" } end`;
    expect(run('InterpretReplica', source).results).toEqual({
      replica: 2,
      requires: { resourceRequest: { cpu: '500m', memory: '1Gi' } },
    });
  });

  test('status items lack what is empty or false', () => {
    const source = 'function AggregateStatus(obj, items) obj.status = items return obj end';
    const statusItems = [{ clusterName: 'a', applied: false, health: '', status: { n: 1 } }];
    expect(run('AggregateStatus', source, { statusItems }).results.aggregatedStatus.status).toEqual(
      [{ clusterName: 'a', status: { n: 1 } }],
    );
  });

  test.each([
    [
      'InterpretHealth',
      'function InterpretHealth() end',
      'must return true or false, but returned nil',
    ],
    ['InterpretDependency', 'function GetDependencies() end', 'must return a table'],
    [
      'InterpretDependency',
      'function GetDependencies() return {{ kind = "A" }} end',
      'dependencies[1].apiVersion is required',
    ],
    [
      'InterpretDependency',
      'function GetDependencies() return {{ apiVersion = "v1", kind = "A" }} end',
      'a name or a labelSelector',
    ],
    [
      'InterpretComponent',
      'function GetComponents() return {{ replicas = "2" }} end',
      'components[1].replicas',
    ],
    ['Retain', 'function Retain() return { spec = 1 } end', 'the whole object'],
  ])('%s refuses %s', (purpose, source, cause) => {
    expect(run(purpose, source).error.message).toContain(cause);
  });

  test.each([
    ['return { status = "Missing", message = obj.kind }', { status: 'Missing', message: 'Widget' }],
    [
      'return { status = "fine" }',
      { status: 'Unknown', message: expect.stringContaining('invalid') },
    ],
    ['return {}', null],
    ['return { status = 1 }', null],
    ['local unused', null],
    ['return "Healthy"', 'error: the script must return a table, but returned a string'],
  ])('for Argo CD, %s gives %j', (source, health) => {
    expect(argo(source)).toEqual(health);
  });

  test('an Argo CD script has string and math only with open libraries', () => {
    const source =
      'return { status = "Healthy", message = type(string) .. type(math) .. type(os) }';
    expect(argo(source, false).message).toBe('nilniltable');
    expect(argo(source).message).toBe('tabletabletable');
    expect(argo('return { status = ("Healthx"):gsub("x", "y"), message = "" }').status).toBe(
      'Healthy',
    );
  });
});

describe('the sandbox', () => {
  test('nothing that one call changes reaches the next', () => {
    const probe = 'return type(left) .. type(string.left) .. ("a"):upper() .. type(kube.left)';
    expect(
      evaluate('left, string.left, string.upper, kube.left, type = 1, 1, nil, 1, nil return 1'),
    ).toBe(1);
    argo('getmetatable("").__index = nil getmetatable("").__add = nil');
    expect(evaluate(`${probe} .. ("1" + 1)`)).toBe('nilnilAnil2');
  });

  test('a library is a whole table of its own, however it is first touched', () => {
    expect(evaluate('local n = 0 for _ in pairs(os) do n = n + 1 end return n')).toBe(2);
    expect(evaluate('string.upper = nil return type(("a").upper) .. ("A"):lower()')).toBe('nila');
    const seen = 'type(rawget(math, "pi")) .. type(getmetatable(table)) .. type(next(os))';
    expect(argo(`return { status = "Healthy", message = ${seen} }`).message).toBe(
      'numbernilstring',
    );
    argo('rawset(math, "pi", 3) table.insert(math, 1)');
    expect(evaluate('return math.pi + #math')).toBe(Math.PI);
  });

  test.each(['io', 'debug', 'os.execute', 'os.getenv', 'os.remove', 'package.loadlib'])(
    'no profile has %s',
    (name) => {
      expect(evaluate(`return type(${name})`)).toBe('nil');
      expect(argo(`return { status = "Healthy", message = type(${name}) }`).message).toBe('nil');
    },
  );

  test.each(['require("io")', 'load("return 1")', 'dofile("x")'])('%s is refused', (call) => {
    expect(argo(`return ${call}`)).toMatch(/^error: .*(no module|not available)/);
  });

  test.each([
    ['an endless loop', 'while true do end', [TIMED_OUT]],
    [
      'an endless loop around pcall',
      'while true do pcall(function() while true do end end) end',
      [TIMED_OUT],
    ],
    ['an endless tail call', 'local function f() return f() end f()', [TIMED_OUT]],
    ['endless recursion', 'local function f() return 1 + f() end f()', [TIMED_OUT, OUT_OF_MEMORY]],
    ['a string of 200 MB', 'local s = string.rep("x", 2e8)', [OUT_OF_MEMORY]],
    [
      'a doubled string',
      'local s = "x" while true do pcall(function() s = s .. s end) end',
      [OUT_OF_MEMORY, TIMED_OUT],
    ],
    ['a growing table', 'local t = {} for i = 1, 1e9 do t[i] = i end', [OUT_OF_MEMORY, TIMED_OUT]],
  ])('%s is stopped, and the engine goes on', (_, source, messages) => {
    const { error, ranAway } = run('ArgoHealth', source);
    expect([ranAway, messages]).toEqual([true, expect.arrayContaining([error.message])]);
    expect(evaluate('return 1 + 1')).toBe(2);
  });

  test('the garbage of one call does not raise the memory cap of the next', () => {
    const holding = (mebibytes) => `local block, held = string.rep("x", 2^20), {}
      for i = 1, ${mebibytes} do held[i] = block .. i end
      return { status = "Healthy" }`;
    expect(run('ArgoHealth', holding(24)).error).toBeUndefined();
    expect(run('ArgoHealth', holding(40)).error.message).toBe(OUT_OF_MEMORY);
  });

  test('a finalizer never runs', () => {
    const source = `local ran = false
      setmetatable({}, { __gc = function() ran = true end })
      for i = 1, 50000 do local garbage = { i } end
      return { status = "Healthy", message = tostring(ran) }`;
    expect(argo(source).message).toBe('false');
  });

  test('more scripts than are kept compiled each stay themselves', () => {
    for (let round = 0; round < 1100; round++) {
      expect(argo(`return { status = "Healthy", message = "${round % 600}" }`).message).toBe(
        `${round % 600}`,
      );
    }
  });
});

test.each([
  ['function InterpretHealth(obj)\n  return true +\nend', 3, 'expected'],
  [
    '\nfunction helper() end\nfunction InterpretHealthy(obj) end',
    3,
    'no function InterpretHealth, only InterpretHealthy',
  ],
  ['\nlocal function InterpretHealth() end', 2, 'must not be local'],
  ['return true', 1, 'no function InterpretHealth'],
  ['function InterpretHealth() return 1 // 2 end', 1, 'expected'],
  [`x = ${'('.repeat(50_000)}`, undefined, 'nested too deeply'],
  [`--${'x'.repeat(256 * 1024)}`, undefined, '256 KiB'],
])('script %# is refused with its line', (source, line, cause) => {
  expect(scriptProblem(source, 'InterpretHealth')).toEqual({
    line,
    message: expect.stringContaining(cause),
  });
});

test('a function may be assigned, and a script may begin with a byte order mark', () => {
  const source = '\ufeffInterpretHealth = function() return true end';
  expect(scriptProblem(source, 'InterpretHealth')).toBeUndefined();
  expect(run('InterpretHealth', source).results).toEqual({ healthy: true });
});
