import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { kindId } from '@/lib/kube/reference';
import { act } from '@/e2e/support/product/actions';
import { EVERY_OPTION, SERVICE_MONITOR_CRD } from './chart-samples';
import { CHART, startHelm } from './helm';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { pod } from '@/e2e/support/objects';
import { startPodProcess } from './pod-process';
import { freePort } from '@/e2e/support/ports';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let fleet, home, helm;

beforeAll(async () => {
  fleet = await borrowApiServers(['home']);
  await fleet.startControllers(fleet.cluster('home'), ['statefulset']);
  home = fleet.cluster('home');
  helm = await startHelm(scratch, fleet.kubeconfig);
  await home.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', SERVICE_MONITOR_CRD);
});

afterAll(async () => {
  lifetime.abort();
  await fleet?.stop();
});

const read = async (path) => (await home.request('GET', path)).json;
const podsIn = async (namespace) => (await read(`/api/v1/namespaces/${namespace}/pods`)).items;
const setIn = (namespace) => read(`/apis/apps/v1/namespaces/${namespace}/statefulsets/fleetglass`);
const secretIn = async (namespace) =>
  (await read(`/api/v1/namespaces/${namespace}/secrets/fleetglass`)).data;

function restrictedNamespace(name) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  return home.create('/api/v1/namespaces', { metadata: { name, labels } });
}

function deploy(namespace, values, release = 'fleetglass') {
  const quickly = '--disable-openapi-validation';
  const args = ['upgrade', '--install', release, CHART, `--namespace=${namespace}`, quickly];
  return helm.run(args, values);
}

async function accountToken(namespace) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/fleetglass/token`;
  return (await home.create(path, { spec: {} })).status.token;
}

test('with every option on, no field is unknown, and the pods pass the restricted level', async () => {
  await restrictedNamespace('fleet');
  const items = await helm.render(EVERY_OPTION);
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await home.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await home.kubectl(['apply', '--server-side', '--validate=strict', '-f', '-'], list);

  // No pod becomes ready here, so only parallel management gets past the first.
  await expect.poll(() => podsIn('fleet')).toHaveLength(3);
  const claims = await read('/api/v1/namespaces/fleet/persistentvolumeclaims');
  expect(claims.items.map(({ spec }) => spec.storageClassName)).toEqual(['fast', 'fast', 'fast']);

  const [{ spec }] = await podsIn('fleet');
  spec.initContainers[0].securityContext = {};
  const lax = await home.request('POST', '/api/v1/namespaces/fleet/pods', {
    metadata: { name: 'lax' },
    spec,
  });
  expect(lax.text).toContain('violates PodSecurity');
});

test('an upgrade keeps both tokens and the pods, and can leave their number to kubectl', async () => {
  await restrictedNamespace('upgraded');
  await deploy('upgraded', {});
  const tokens = await secretIn('upgraded');
  const { spec } = await setIn('upgraded');
  expect(new Set([tokens.token, tokens['metrics-token'], undefined]).size).toBe(3);

  await deploy('upgraded', { replicas: 2 });
  expect(await secretIn('upgraded')).toEqual(tokens);
  expect((await setIn('upgraded')).spec).toEqual({ ...spec, replicas: 2 });
  await expect.poll(() => podsIn('upgraded')).toHaveLength(2);

  await deploy('upgraded', { replicas: null });
  expect((await setIn('upgraded')).spec.replicas).toBe(1);
  await home.kubectl(['scale', '--namespace=upgraded', 'statefulset/fleetglass', '--replicas=3']);
  await deploy('upgraded', { replicas: null, auth: { existingSecret: 'fleetglass' } });
  expect((await setIn('upgraded')).spec.replicas).toBe(3);
  expect(await secretIn('upgraded')).toEqual(tokens);
});

test('the longest name of a release still gives pods', async () => {
  await restrictedNamespace('long');
  await deploy('long', { persistence: { enabled: false } }, 'a.b'.padEnd(53, 'c'));
  await expect.poll(() => podsIn('long')).toHaveLength(1);
});

describe("the command, run as the chart's pod", () => {
  /** The context `home` has the account's own token, and nothing listens for `dead`. */
  async function startRelease(namespace, values) {
    await restrictedNamespace(namespace);
    const extraEnv = [{ name: 'FLEETGLASS_POD_CONTEXT', value: 'home' }];
    await deploy(namespace, { ...values, extraEnv, kubeconfigs: [{ secret: 'members' }] });
    const token = await accountToken(namespace);
    const cluster = { server: home.url, 'certificate-authority-data': base64(home.ca) };
    const dead = { cluster: { server: `https://127.0.0.1:${await freePort()}` } };
    await home.create(`/api/v1/namespaces/${namespace}/secrets`, {
      metadata: { name: 'members' },
      stringData: { all: kubeconfigOf({ home: { cluster, user: { token } }, dead }) },
    });
    await expect.poll(() => podsIn(namespace)).toHaveLength(1);
    const [own] = await podsIn(namespace);
    const product = await startPodProcess(home, own, scratch);
    onTestFinished(() => product.stop());
    return { product, token, container: own.spec.containers[0] };
  }

  test('by default passes its probes with a dead member, and may only find its peers', async () => {
    const { product, token, container } = await startRelease('plain', {});
    await expect
      .poll(() => product.get('/api/clusters'))
      .toMatchObject({
        readOnly: true,
        items: expect.arrayContaining([
          expect.objectContaining({ name: 'dead', state: 'unreachable' }),
        ]),
      });
    for (const probe of ['startupProbe', 'readinessProbe', 'livenessProbe']) {
      expect((await fetch(product.url + container[probe].httpGet.path)).status, probe).toBe(200);
    }
    expect(product.output()).not.toContain(product.token);
    const scraper = atob((await secretIn('plain'))['metrics-token']);
    const headers = { authorization: `Bearer ${scraper}` };
    expect((await product.fetch('/metrics', { headers })).status).toBe(200);

    const ask = (method, path, body) => home.request(method, path, body, { token });
    for (const path of [
      '/api/v1/namespaces/plain/pods/fleetglass-0',
      '/api/v1/namespaces/plain/pods?labelSelector=app.kubernetes.io/name%3Dfleetglass',
      '/apis/apps/v1/namespaces/plain/statefulsets/fleetglass',
    ]) {
      expect((await ask('GET', path)).status, path).toBe(200);
    }
    const { json } = await ask('POST', '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews', {
      spec: { namespace: 'plain' },
    });
    const permissions = json.status.resourceRules
      .filter(({ resources }) => !resources.every((one) => one.startsWith('selfsubject')))
      .map(({ verbs, resources, resourceNames = '*' }) => `${verbs} ${resources} ${resourceNames}`);
    expect(permissions.sort()).toEqual(['get statefulsets fleetglass', 'get,list pods *']);
  });

  test('can cache and change its own cluster when asked to, but not its Secrets', async () => {
    const values = { inCluster: { enabled: true }, readOnly: false };
    const { product } = await startRelease('own', values);
    const stateOf = async (kind) => {
      const response = await product.fetch(`/api/rows?kind=${kind}&q=cluster:home`);
      return response.ok ? (await response.json()).coverage.clusters[0]?.state : response.status;
    };
    for (const kind of DEFAULT_KINDS.map(kindId)) {
      await expect.poll(() => stateOf(kind), { message: kind }).toBe('live');
    }
    await expect.poll(() => stateOf('secrets')).toBe('forbidden');

    for (const name of ['evicted', 'deleted']) {
      await home.create('/api/v1/namespaces/default/pods', pod(name));
    }
    await home.create('/api/v1/nodes', { metadata: { name: 'worker' } });
    const labels = { app: 'web' };
    await home.create('/apis/apps/v1/namespaces/default/deployments', {
      metadata: { name: 'web' },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: pod('web').spec },
      },
    });
    for (const [action, kind, name, namespace = 'default'] of [
      [{ type: 'scale', replicas: 2 }, 'deployments', 'web'],
      [{ type: 'restart' }, 'deployments', 'web'],
      [{ type: 'cordon' }, 'nodes', 'worker', ''],
      [{ type: 'evict' }, 'pods', 'evicted'],
      [{ type: 'delete' }, 'pods', 'deleted'],
    ]) {
      const results = await act(product, action, [{ cluster: 'home', kind, namespace, name }]);
      expect(results, action.type).toMatchObject([{ outcome: 'done' }]);
    }
  });
});

describe("the service account's own token", () => {
  /** Each is a verb, a resource, a name, and `here` for the release's namespace. */
  const PERMISSIONS = {
    peers: [
      'get pods fleetglass-7 here',
      'list pods - here',
      'get statefulsets.apps fleetglass here',
    ],
    reading: [
      'watch pods',
      'list namespaces',
      'get statefulsets.apps other here',
      'watch events',
      'watch customresourcedefinitions.apiextensions.k8s.io',
      'watch rolebindings.rbac.authorization.k8s.io',
    ],
    logs: ['get pods/log'],
    custom: ['get widgets.example.com'],
    secrets: ['list secrets', 'list secrets - here'],
    actions: ['patch deployments.apps/scale', 'delete pods', 'create pods/eviction', 'patch nodes'],
    reviews: ['create subjectaccessreviews.authorization.k8s.io'],
    impersonation: ['impersonate users', 'impersonate groups'],
    hub: ['watch resourceregistries.search.karmada.io', 'list clusters.cluster.karmada.io'],
    hubWrites: ['update resourceinterpretercustomizations.config.karmada.io'],
    eventTypes: ['create eventtypes.eventing.knative.dev'],
    never: [
      'get secrets fleetglass here',
      'get pods/exec',
      'get nodes/proxy',
      'create pods - here',
      'patch clusterroles.rbac.authorization.k8s.io',
    ],
  };

  async function isAllowed(token, namespace, right) {
    const [verb, target, name = '-', where] = right.split(' ');
    const [, resource, group, subresource] = /^(\w+)\.?([^/]*)\/?(.*)$/.exec(target);
    const resourceAttributes = {
      verb,
      resource,
      group,
      subresource,
      name: name === '-' ? '' : name,
      namespace: where ? namespace : '',
    };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const { json } = await home.request('POST', path, { spec: { resourceAttributes } }, { token });
    return json.status.allowed;
  }

  const team = { auth: { mode: 'proxy' } };
  const shown = (more) => ({ inCluster: { enabled: true, ...more } });
  const hub = (writes) => ({ hub: { context: 'in-cluster', writes } });

  test.each([
    ['members only', { ...team, readOnly: false }, []],
    ['its own cluster', shown(), ['reading', 'logs']],
    [
      'writes',
      { ...shown({ apiGroups: ['example.com'] }), readOnly: false },
      ['reading', 'logs', 'custom', 'actions'],
    ],
    ['every kind', shown({ apiGroups: ['*'] }), ['reading', 'logs', 'secrets', 'hub']],
    ['a team', { ...team, ...shown(), ...hub(false) }, ['reading', 'reviews', 'hub']],
    [
      'a team with logs',
      { ...team, ...shown({ impersonate: true }) },
      ['reading', 'reviews', 'impersonation'],
    ],
    [
      'a team that writes',
      { ...team, ...shown(), ...hub(true), readOnly: false, writeEventTypes: true },
      ['reading', 'reviews', 'impersonation', 'hub', 'hubWrites', 'eventTypes'],
    ],
  ])('has what %s needs and no more', async (title, values, needs) => {
    const namespace = title.replaceAll(' ', '-');
    await restrictedNamespace(namespace);
    await deploy(namespace, { ...values, replicas: 0 });
    const token = await accountToken(namespace);
    const all = Object.values(PERMISSIONS).flat();
    const granted = async () => {
      const answers = await Promise.all(all.map((right) => isAllowed(token, namespace, right)));
      return new Set(all.filter((_, index) => answers[index]));
    };
    await expect
      .poll(granted)
      .toEqual(new Set(['peers', ...needs].flatMap((need) => PERMISSIONS[need])));
  });
});
