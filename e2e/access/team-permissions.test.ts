import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { act, post, preview } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import { collectWatch } from '@/e2e/support/product/gateway';
import { startProduct } from '@/e2e/support/product/product';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';

const NAMESPACES = ['red', 'green', 'blue'];
const GROUPS = { u0: ['g0'], u1: ['g0', 'g1'], u2: ['g1'], u3: ['g2'], u4: [], ué: ['g2'] };
const PEOPLE = Object.keys(GROUPS);
/** West's API server adds a prefix to user and group names, and east's does not. */
const PREFIXES = { east: ['', ''], west: ['oidc:', 'team:'] };
const CLUSTERS = Object.keys(PREFIXES);
const KINDS = {
  pods: '/api/v1',
  configmaps: '/api/v1',
  secrets: '/api/v1',
  deployments: '/apis/apps/v1',
  nodes: '/api/v1',
  namespaces: '/api/v1',
};
const isNamespaced = (kind) => kind !== 'nodes' && kind !== 'namespaces';
const pathOf = (kind, namespace = '', name = '') =>
  `${KINDS[kind]}${namespace && `/namespaces/${namespace}`}/${kind}${name && `/${name}`}`;

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
const auditFile = scratch.write('audit.log', '');
let fleet, product;

const grants = fc.record({
  cluster: fc.constantFrom(...CLUSTERS),
  namespace: fc.constantFrom(undefined, ...NAMESPACES, ...NAMESPACES),
  who: fc.constantFrom(...PEOPLE, 'g0', 'g1', 'g2'),
  verbs: fc.subarray(['get', 'list', 'watch'], { minLength: 1 }),
  resources: fc.subarray(Object.keys(KINDS), { minLength: 1, maxLength: 3 }),
  form: fc.constantFrom('plain', 'plain', 'plain', 'plain', 'named', 'dangling'),
});

async function seed(cluster) {
  const spec = { containers: [{ name: 'app', image: 'app:1' }] };
  const labels = { app: 'a' };
  const bodies = {
    pods: { spec },
    configmaps: {},
    secrets: { stringData: { key: 'hunter2' } },
    deployments: {
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  };
  for (const name of ['one', 'two']) await cluster.create(pathOf('nodes'), { metadata: { name } });
  for (const namespace of NAMESPACES) {
    await cluster.create(pathOf('namespaces'), { metadata: { name: namespace } });
    for (const [kind, body] of Object.entries(bodies)) {
      for (const name of ['one', 'two']) {
        await cluster.create(pathOf(kind, namespace), { metadata: { name }, ...body });
      }
    }
  }
}

/** The server runs with the shipped least RBAC, so that is tested too. */
async function grantShippedRoles(cluster) {
  const text = readFileSync('deploy/team-rbac.yaml', 'utf8');
  await cluster.kubectl(['apply', '-f', '-'], text);
  const roles = parseAllDocuments(text).filter((one) => one.get('kind') === 'ClusterRole');
  const rules = roles.flatMap((role) => role.toJS().rules);
  await grant(cluster, { subject: { kind: 'User', name: 'server' }, rules });
}

function kubeconfigAs(user, clusters) {
  const contexts = clusters.map((name) => {
    const one = fleet.cluster(name);
    const cluster = { server: one.url, 'certificate-authority-data': base64(one.ca) };
    return [name, { cluster, user: { token: one.tokenOf(user) } }];
  });
  return scratch.write(user, kubeconfigOf(Object.fromEntries(contexts)));
}

beforeAll(async () => {
  const known = Object.values(PREFIXES).flatMap(([user, group]) =>
    PEOPLE.map((name) => [user + name, GROUPS[name].map((one) => group + one)]),
  );
  const policy = {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    rules: [{ level: 'Metadata', verbs: ['patch'], omitStages: ['RequestReceived'] }],
  };
  fleet = await startRealFleet({
    clusters: CLUSTERS,
    users: ['server', 'reader', ...known.map(([name]) => name)],
    groups: Object.fromEntries(known),
    apiServerFlags: [
      `--audit-policy-file=${scratch.write('policy', JSON.stringify(policy))}`,
      `--audit-log-path=${auditFile}`,
    ],
  });
  await Promise.all(
    CLUSTERS.map((name) => fleet.cluster(name)).map((one) =>
      seed(one).then(() => grantShippedRoles(one)),
    ),
  );
  for (const { cluster, namespace, who, verbs, resources, form } of fc.sample(grants, 45)) {
    const kind = who.startsWith('g') ? 'Group' : 'User';
    const subject = { kind, name: PREFIXES[cluster][kind === 'User' ? 0 : 1] + who };
    const rule = may(verbs, resources, form === 'named' && { resourceNames: ['one', 'red'] });
    const rules = form === 'dangling' ? undefined : [rule];
    await grant(fleet.cluster(cluster), { namespace, subject, rules });
  }
  const everyone = { kind: 'Group', name: 'system:authenticated' };
  const rules = [may(['list'], ['configmaps'])];
  await grant(fleet.cluster('west'), { namespace: 'blue', subject: everyone, rules });
  const config = 'clusters:\n  west: { user-prefix: "oidc:", group-prefix: "team:" }\n';
  product = await startProduct(
    behindProxy([
      '--kubeconfig',
      kubeconfigAs('server', CLUSTERS),
      '--config',
      scratch.write('config.yaml', config),
    ]),
  );
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  lifetime.abort();
});

const askMember = (cluster, name, path) => {
  const member = fleet.cluster(cluster);
  const token = member.tokenOf(PREFIXES[cluster][0] + name);
  return member.request('GET', path, undefined, { token });
};

/** All that the user can list there with their own token. */
async function listedIn(cluster, name, kind) {
  const places = isNamespaced(kind) ? ['', ...NAMESPACES] : [''];
  const lists = await Promise.all(places.map((one) => askMember(cluster, name, pathOf(kind, one))));
  const items = lists.flatMap(({ json }) => json.items ?? []);
  return items.map(({ metadata }) => `${cluster}/${metadata.namespace ?? ''}/${metadata.name}`);
}

const idsOf = (rows) => rows.map((row) => `${row.cluster}/${row.namespace}/${row.name}`).sort();

test('under random roles, a user gets what their own token gets from the members', async () => {
  const seen = new Set();
  for (const name of PEOPLE) {
    const client = asUser(product, name, GROUPS[name]);
    for (const kind of Object.keys(KINDS)) {
      const lists = await Promise.all(CLUSTERS.map((one) => listedIn(one, name, kind)));
      const expected = [...new Set(lists.flat())].sort();
      const read = () => client.get('/api/rows', { kind, wait: 30 });
      await expect
        .poll(async () => (await read()).coverage.clusters.map(({ state }) => state))
        .not.toContain('syncing');
      const { rows, total, coverage } = await read();
      expect([idsOf(rows), total], `${name} lists ${kind}`).toEqual([expected, expected.length]);
      coverage.clusters.forEach(({ state }) => seen.add(state));
      const { items } = await client.get('/api/search', { q: `kind:${kind}`, limit: 100 });
      expect(idsOf(items), `${name} searches ${kind}`).toEqual(expected);

      for (const cluster of CLUSTERS) {
        const namespace = isNamespaced(kind) ? 'red' : '';
        const names = kind === 'namespaces' ? ['red', 'blue', 'none'] : ['one', 'two', 'none'];
        const paths = [pathOf(kind), pathOf(kind, namespace)];
        for (const one of [...names, ...paths]) {
          const path = paths.includes(one) ? one : pathOf(kind, namespace, one);
          const { status } = await askMember(cluster, name, path);
          const query = new URLSearchParams({ cluster, kind, namespace, name: one });
          const ours = [`/k8s/clusters/${cluster}${path}`];
          if (names.includes(one)) ours.push(`/api/object?${query}`);
          for (const url of ours) {
            expect((await client.fetch(url)).status, `${name} gets ${url}`).toBe(status);
          }
          seen.add(status);
        }
      }
    }
  }
  expect(seen).toEqual(new Set(['live', 'partial', 'forbidden', 200, 403, 404]));
}, 300_000);

test('a lost permission empties an open view and ends a watch, and the view says why', async () => {
  const subject = { kind: 'User', name: 'leaver' };
  const rules = [may(['list', 'watch'], ['pods'])];
  const binding = await grant(fleet.cluster('east'), { namespace: 'red', subject, rules });
  const client = asUser(product, 'leaver');
  const stream = collectEvents((await client.fetch('/api/rows?kind=pods&watch=true')).body);
  await expect.poll(() => stream.window?.total).toBe(2);
  const watch = collectWatch(await client.fetch(`/k8s${pathOf('pods', 'red')}?watch=true`));
  await expect.poll(() => watch.events.length).toBe(2);

  await fleet.cluster('east').request('DELETE', binding);
  await expect.poll(() => stream.window.total).toBe(0);
  expect(stream.window.facets.namespace).toEqual({});
  expect(stream.window.coverage.clusters[0]).toMatchObject({
    state: 'forbidden',
    cutByRights: true,
  });
  await watch.ended;
  expect(watch.events.at(-1).type).toBe('ERROR');
});

test('writes and Secrets go as the user, whatever impersonation the client asks for', async () => {
  const west = fleet.cluster('west');
  const rules = [may(['get', 'list', 'patch'], ['configmaps', 'secrets'])];
  await grant(west, { namespace: 'red', subject: { kind: 'Group', name: 'team:writers' }, rules });
  const client = asUser(product, 'wanda', ['writers']);
  const target = (kind, namespace) => ({ cluster: 'west', kind, namespace, name: 'two' });
  const label = { type: 'label', labels: { by: 'wanda' } };
  expect(await act(client, label, [target('configmaps', 'red')])).toMatchObject([
    { outcome: 'done' },
  ]);
  const refused = await preview(client, label, [target('configmaps', 'green')]).catch(String);
  expect(JSON.stringify(refused)).toMatch(/may not|forbidden/);

  const reveal = (namespace) =>
    post(client, '/api/secrets/reveal', { ...target('secrets', namespace), key: 'key' });
  expect(await (await reveal('red')).text()).toContain('hunter2');
  expect((await reveal('green')).status).toBe(403);

  const patch = (namespace) =>
    client.fetch(`/k8s/clusters/west${pathOf('configmaps', namespace, 'one')}`, {
      method: 'PATCH',
      body: '{"data":{"a":"b"}}',
      headers: {
        'content-type': 'application/merge-patch+json',
        'impersonate-user': 'admin',
        'impersonate-group': 'system:masters',
      },
    });
  expect((await patch('green')).status).toBe(403);
  // East has an object of that name too, but the user may not see it.
  const onFleet = await client.fetch(`/k8s${pathOf('configmaps', 'red', 'one')}`, {
    method: 'PATCH',
    body: '{"data":{"a":"b"}}',
    headers: { 'content-type': 'application/merge-patch+json' },
  });
  expect(await onFleet.json()).toMatchObject({ data: { a: 'b' } });
  const audited = () =>
    readFileSync(auditFile, 'utf8')
      .split('\n')
      .filter((line) => line.includes('"configmaps"') && line.includes('"username":"server"'))
      .map((line) => JSON.parse(line).impersonatedUser);
  await expect.poll(() => audited().length).toBeGreaterThan(0);
  for (const { username, groups } of audited()) {
    expect([username, groups]).toEqual(['oidc:wanda', expect.arrayContaining(['team:writers'])]);
    expect(groups).not.toContain('system:masters');
  }

  const { clusters } = await client.get('/api/access', { cluster: 'west' });
  expect(clusters[0]).toMatchObject({ user: 'oidc:wanda', groups: ['team:writers'] });
  expect(clusters[0].reach.map(({ namespaces }) => namespaces.join())).toEqual([
    '',
    '',
    '',
    '',
    'red',
    '',
    '',
  ]);
  const { users } = parse(await (await client.fetch('/api/kubeconfig')).text());
  const headers = { authorization: `Bearer ${users[0].user.token}` };
  const get = (namespace) =>
    fetch(`${product.url}/k8s/clusters/west${pathOf('secrets', namespace, 'one')}`, { headers });
  expect([(await get('red')).status, (await get('green')).status]).toEqual([200, 403]);
});

test('an account that may not review shows nothing, and says what it lacks', async () => {
  const rules = [may(['get', 'list', 'watch'], ['*'])];
  for (const name of ['reader', 'rita']) {
    await grant(fleet.cluster('east'), { subject: { kind: 'User', name }, rules });
  }
  const weak = await startProduct(behindProxy(['--kubeconfig', kubeconfigAs('reader', ['east'])]));
  onTestFinished(() => weak.stop());
  const client = asUser(weak, 'rita');
  await expect
    .poll(async () => (await client.get('/api/clusters')).items[0].warnings.join('\n'))
    .toMatch(/create subjectaccessreviews.*\n.*impersonate users.*\n.*impersonate groups/);
  const { total, coverage } = await client.get('/api/rows', { kind: 'pods', wait: 30 });
  expect([total, coverage.complete]).toEqual([0, false]);
  expect(coverage.clusters[0].message).toMatch(/^permissions cannot be checked/);
  const answer = await client.fetch('/api/object?cluster=east&kind=po&namespace=red&name=one');
  expect([answer.status, await answer.text()]).toEqual([
    503,
    expect.stringContaining('permissions cannot be checked'),
  ]);
  const { items } = await asUser(product, 'rita').get('/api/clusters');
  expect(items.flatMap(({ warnings }) => warnings)).toEqual([]);
});
