import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { interpretIn } from '@/e2e/support/product/interpret-command';
import { startProduct } from '@/e2e/support/product/product';
import { objectOf } from '@/lib/api/features/rule';
import { readManifests } from '@/lib/yaml/manifests';
import { toYaml } from '@/lib/yaml/writer';

const lifetime = new AbortController();
const { folder, write } = scratchFolder(lifetime.signal);
afterAll(() => lifetime.abort());

const interpret = (line, options?) => interpretIn(folder, line.split(' '), options);
const documents = (...values) => values.map(toYaml).join('---\n');

const target = { apiVersion: 'bakery.example/v1', kind: 'Oven' };
const oven = { ...target, metadata: { name: 'left' }, spec: { trays: 3 }, status: { hot: true } };
const ruleText = (name, scripts) => toYaml(objectOf({ name, target, scripts }));

const SCRIPTS = {
  InterpretHealth: 'function InterpretHealth(oven)\n  return oven.status.hot\nend',
  InterpretReplica:
    'function GetReplicas(oven) return oven.spec.trays, {resourceRequest = {cpu = "0.5"}} end',
  ReviseReplica: 'function ReviseReplica(oven, trays) oven.spec.trays = trays return oven end',
  Retain: 'function Retain(wanted, seen) wanted.spec.door = seen.spec.door return wanted end',
  AggregateStatus:
    'function AggregateStatus(oven, items) oven.status.seen = #items return oven end',
};
const ARGO_SCRIPT =
  'return {status = obj.status.hot and "Healthy" or "Progressing", message = obj.kind}';

write('rule.yaml', ruleText('ovens', SCRIPTS));
write('oven.yaml', toYaml(oven));
write('open.json', JSON.stringify({ ...oven, spec: { door: 'open' } }));
write('bare.yaml', toYaml(target));

describe('checking', () => {
  test('each operation is listed in the layout of karmadactl, whose other flags are ignored', async () => {
    const { code, out } = await interpret('-f rule.yaml --check --kubeconfig none --record');
    expect(out).toContain('SOURCE: ovens\nTARGET: bakery.example/v1 Oven\nRULERS:\n');
    expect(out).toContain('    Retain:                PASS\n');
    expect(out).toContain('    InterpretDependency:   UNSET\n');
    expect(code).toBe(0);
    expect(existsSync(join(folder, '.local'))).toBe(false);
  });

  test('a syntax error and a missing function fail with their lines', async () => {
    const stdin = ruleText('bad', {
      Retain: '\nif then',
      InterpretHealth: '\n\nfunction Healthy() end',
    });
    const { code, out } = await interpret('-f - --check', { stdin });
    expect(out).toMatch(/Retain: +ERROR: line 2: /);
    expect(out).toMatch(/InterpretHealth: +ERROR: line 3: .*no function InterpretHealth/);
    expect(code).toBe(1);
  });

  test('the folders inside a folder are read only with -R', async () => {
    write('nested/good.yaml', ruleText('good', SCRIPTS));
    write('nested/deep/typo.yaml', ruleText('typo', SCRIPTS).replace('retention', 'retension'));
    expect((await interpret('-f nested --check')).code).toBe(0);
    const { code, out } = await interpret('-f nested -R --check');
    expect([code, out]).toEqual([1, expect.stringContaining('Did you mean "retention"?')]);
  });

  test('an edit is kept even if it fails the check, and the guide is not', async () => {
    const path = write('edited.yaml', `# mine\n${ruleText('edited', SCRIPTS)}`);
    const before = readFileSync(path, 'utf8');
    write(
      'editor.cjs',
      `const fs = require('fs'), path = process.argv[2];
      const text = fs.readFileSync(path, 'utf8');
      console.log(text);
      fs.writeFileSync(path, text.replace('return wanted end', 'return wanted'));`,
    );
    const env = { KUBE_EDITOR: `"${process.execPath}" editor.cjs`, EDITOR: 'false' };
    const { code, out } = await interpret('-f edited.yaml --edit --show-doc', { env });
    expect(out).toMatch(/#: retention: Retain[^]*Retain: +ERROR/);
    expect(code).toBe(1);
    expect(readFileSync(path, 'utf8')).toBe(before.replace('return wanted end', 'return wanted'));
  });
});

describe('running', () => {
  test('each result is one YAML document', async () => {
    expect(
      await interpret('-f rule.yaml --operation interpretREPLICA --observed-file oven.yaml'),
    ).toEqual({
      code: 0,
      out: '---\n# [1/2] replica:\n3\n---\n# [2/2] requires:\nresourceRequest:\n  cpu: 500m\n',
      err: '',
    });
  });

  test.each([
    ['retain --observed-file open.json', { retained: { spec: { trays: 3, door: 'open' } } }],
    ['reviseReplica --desired-replica 7', { revised: { spec: { trays: 7 } } }],
    ['aggregateStatus --status-file -', { aggregatedStatus: { status: { seen: 2 } } }],
  ])('%s is given its inputs', async (flags, results) => {
    const stdin = documents({ clusterName: 'a' }, { clusterName: 'b' });
    const { out } = await interpret(
      `-f rule.yaml -o json --desired-file oven.yaml --operation ${flags}`,
      { stdin },
    );
    expect(JSON.parse(out)).toMatchObject(results);
  });

  test('a native rule answers when no script does, and says so', async () => {
    const { out, err } = await interpret(
      '-f rule.yaml --operation interpretStatus --observed-file oven.yaml',
    );
    expect([out, err]).toEqual([
      expect.stringContaining('hot: true'),
      expect.stringContaining('native'),
    ]);
  });

  test.each([
    ['--operation interpretHealth --observed-file bare.yaml', 'error: ovens: line 2: '],
    ['--operation interpretComponent --observed-file oven.yaml', 'no rule has a script'],
    ['--operation retain --observed-file oven.yaml', 'needs both --desired-file and'],
    ['--operation bake --observed-file oven.yaml', 'no operation "bake"'],
    ['--operation interpretHealth --observed-file gone.yaml', 'gone.yaml: it does not exist'],
    ['--operation reviseReplica --desired-replica 1.5', 'must be a whole number'],
    ['--check --edit', 'cannot be used with'],
    ['-R', 'Give --check, --edit or --operation'],
  ])('%s fails with its cause', async (flags, cause) => {
    expect(await interpret(`-f rule.yaml ${flags}`)).toEqual({
      code: 1,
      out: '',
      err: expect.stringContaining(cause),
    });
  });
});

describe('testing', () => {
  const healthCase = { name: 'hot', operation: 'interpretHealth', observedObj: oven };
  const argoCase = (inputPath, status, message) => ({
    inputPath,
    healthStatus: { status, message },
  });

  write('suites/k/v1/Oven/customizations.yaml', ruleText('ovens', SCRIPTS));
  write(
    'suites/k/v1/Oven/testdata/all-test.yaml',
    documents(
      { ...healthCase, output: { healthy: true } },
      { ...healthCase, output: {} },
      {
        ...healthCase,
        operation: 'InterpretReplica',
        output: { requires: { resourceRequest: { cpu: 0.5 } } },
      },
      {
        ...healthCase,
        operation: 'ReviseReplica',
        output: { revised: { ...oven, spec: '{{EXCLUDE}}' } },
      },
    ),
  );
  write('suites/a/_.example/_/health.lua', ARGO_SCRIPT);
  write('suites/a/bakery.example/Tray/health.lua', 'return {status = "Suspended"}');
  write('suites/a/bakery.example/Tray/testdata/oven.yaml', toYaml(oven));
  write('suites/a/bakery.example/Tray/testdata/tray.yaml', toYaml({ ...oven, kind: 'Tray' }));
  write(
    'suites/a/bakery.example/Tray/health_test.yaml',
    toYaml({
      tests: [
        argoCase('testdata/oven.yaml', 'Healthy', 'Oven'),
        argoCase('testdata/tray.yaml', 'Suspended'),
      ],
    }),
  );

  test.each([
    ['suites', 6],
    ['suites/k/v1/Oven', 4],
    ['suites/a/bakery.example/Tray', 2],
  ])('%s has %i cases that pass', async (path, count) => {
    expect(await interpret(`test ${path}`)).toEqual({
      code: 0,
      out: `${count} passed, 0 failed\n`,
      err: '',
    });
  });

  test('a wrong result fails, and so does whatever could not', async () => {
    write('broken/k/customizations.yaml', ruleText('ovens', SCRIPTS));
    write(
      'broken/k/testdata/a-test.yaml',
      documents(
        { ...healthCase, output: { healthy: false } },
        { ...healthCase, output: { helthy: true } },
        healthCase,
        { ...healthCase, observedObj: target, output: {} },
        { ...healthCase, operation: 'InterpretStatus', output: { status: oven.status } },
      ),
    );
    write('broken/k/testdata/b-test.yaml', 'name: [');
    write('broken/k/testdata/c-test.yaml', '# soon');
    write('broken/orphan/testdata/a-test.yaml', toYaml(healthCase));
    write('broken/bakery.example/Oven/health.lua', ARGO_SCRIPT);
    write('broken/bakery.example/Oven/oven.yaml', toYaml(oven));
    write(
      'broken/bakery.example/Oven/health_test.yaml',
      toYaml({
        tests: [
          argoCase('oven.yaml', 'Healthy'),
          argoCase('gone.yaml', 'Healthy'),
          { inputPath: 'oven.yaml' },
        ],
      }),
    );
    const { code, out } = await interpret('test broken');
    expect(out).toContain(
      'FAIL broken/k/testdata/a-test.yaml:1 hot\n  healthy: expected false, got true\n',
    );
    expect(out).toContain('oven.yaml\n  message: expected "", got "Oven"\n');
    expect(out).toMatch(/\n0 passed, 11 failed\n$/);
    expect(code).toBe(1);
  });

  test('a folder without tests fails', async () => {
    write('empty/README.md', '');
    expect(await interpret('test empty')).toMatchObject({ code: 1, out: '0 passed, 0 failed\n' });
  });
});

describe('importing and exporting', () => {
  const namesIn = ({ out }) => readManifests(out).map(({ value }) => value.metadata.name);
  write('scripts/bakery.example/Oven/health.lua', ARGO_SCRIPT);

  test('nothing is written without a yes, and an export imports as unchanged', async () => {
    const plan = await interpret('import rule.yaml scripts --data-dir one');
    expect(plan.out).toMatch(/^add +ovens .*rule.yaml\nadd +argocd-bundled-oven-.*\n2 to add, /);
    expect(namesIn(await interpret('export --data-dir one'))).toEqual([]);

    expect((await interpret('import rule.yaml scripts --yes --data-dir one')).code).toBe(0);
    const env = { FLEETGLASS_DATA_DIR: 'one' };
    expect(namesIn(await interpret('export ovens', { env }))).toEqual(['ovens']);
    const stdin = (await interpret('export', { env })).out;
    expect((await interpret('import -', { env, stdin })).out).toContain('2 unchanged');
    expect(await interpret('export gone', { env })).toMatchObject({ code: 1, out: '' });
  });

  test('what is refused fails the command, and the rest is written', async () => {
    const stdin = ruleText('bad', { Retain: 'if then' });
    const { code, out } = await interpret('import rule.yaml oven.yaml - --yes --data-dir two', {
      stdin,
    });
    expect(out).toMatch(
      /its kind is Oven[^]*line 1[^]*\n1 added, 0 replaced, 0 unchanged, 2 refused\n$/,
    );
    expect(code).toBe(1);
  });

  test("a hub's rules are reached only through a server", async () => {
    const { code, err } = await interpret('import rule.yaml --yes', {
      env: { FLEETGLASS_HUB: 'main' },
    });
    expect([code, err]).toEqual([1, expect.stringContaining('--server')]);
  });

  test('a server takes an import of more than one request may hold', async () => {
    const product = await startProduct({ args: ['--demo'] });
    onTestFinished(() => product.stop('SIGKILL'));
    const names = ['large-1', 'large-2', 'large-3'];
    const padding = `# ${'x'.repeat(3_000_000)}\n`;
    for (const name of names) {
      write(
        `large/${name}.yaml`,
        padding + toYaml(objectOf({ name, target: { ...target, kind: name }, scripts: SCRIPTS })),
      );
    }
    const server = `--server ${product.url}`;
    const env = { FLEETGLASS_TOKEN: product.token };
    const imported = await interpret(`import large --yes ${server}`, { env });
    expect(imported).toEqual({ code: 0, out: expect.stringContaining('3 added'), err: '' });
    expect(namesIn(await interpret(`export ${names.join(' ')} ${server}`, { env }))).toEqual(names);
    const { err } = await interpret(`export ${server}`, { env: { FLEETGLASS_TOKEN: 'wrong' } });
    expect(err).toContain('does not accept FLEETGLASS_TOKEN');
  });
});
