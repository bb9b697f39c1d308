import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { DEFINITIONS, flagOf } from '@/lib/runtime/settings/definitions';
import { refuseContradictions, resolveSettings } from '@/lib/runtime/settings/resolve';
import manifest from '@/package.json';
import { EVERY_OPTION } from './chart-samples';
import { CHART, startHelm } from './helm';
import { expandVariables } from './pod-process';

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let helm, plain, full;

beforeAll(async () => {
  helm = await startHelm(scratch);
  [plain, full] = await Promise.all([helm.render(), helm.render(EVERY_OPTION)]);
});
afterAll(() => lifetime.abort());

const find = (objects, kind) => objects.find((object) => object.kind === kind);
const podOf = (objects) => find(objects, 'StatefulSet').spec.template;
const isSelected = (labels, selector) =>
  Object.entries(selector).every(([key, value]) => labels[key] === value);

/** The settings that the product reads from the rendered arguments and config file. */
function settingsOf(objects) {
  const flags = {};
  for (const argument of podOf(objects).spec.containers[0].args) {
    const expanded = expandVariables(argument, { FLEETGLASS_POD: 'fleetglass-0', HOME: '/tmp' });
    const [, flag, value = true] = /^--([^=]+)(?:=(.*))?$/.exec(expanded);
    if (flag === 'config') continue;
    const name = Object.keys(DEFINITIONS).find((one) => flagOf(one) === flag);
    expect(name, argument).toBeDefined();
    flags[name] = DEFINITIONS[name].form === 'list' ? [...(flags[name] ?? []), value] : value;
  }
  const config = scratch.write('config.yaml', find(objects, 'ConfigMap').data['config.yaml']);
  const settings = resolveSettings({ ...flags, config }, {});
  refuseContradictions(settings);
  return settings;
}

test("the chart passes Helm's lint, and has the product's version", async () => {
  await helm.run(['lint', '--strict', CHART], EVERY_OPTION);
  const chart = parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'));
  expect(chart).toMatchObject({ version: manifest.version, appVersion: manifest.version });
});

test('by default it is read-only, has nothing cluster-wide, and cannot write to its image', () => {
  expect(settingsOf(plain)).toMatchObject({ readOnly: true, inCluster: false, hideToken: true });
  expect(new Set(plain.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['fleet']));
  expect(podOf(plain).spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
});

test('each value reaches its setting', () => {
  const settings = JSON.parse(JSON.stringify(settingsOf(full)));
  expect(settings).toMatchObject({
    readOnly: false,
    inCluster: true,
    writeEventTypes: true,
    hub: 'in-cluster',
    hubWrites: true,
    prometheusUrl: 'https://store.example/prometheus',
    prometheusClusterLabel: 'cluster',
    prometheusTenant: 'fleet',
    prometheusNamespace: ['default'],
    publicUrl: 'https://fleet.invalid/',
    auth: 'oidc',
    oidcIssuer: 'https://id.invalid',
    oidcClientId: '1234',
    oidcScope: ['email', 'roles'],
    oidcUserClaim: 'sub',
    oidcGroupsClaim: 'roles',
    adminUser: ['$(HOME)'],
    adminGroup: ['cn=platform,dc=example'],
    signOutUrl: '/out',
    userPrefix: 'oidc:',
    groupPrefix: 'groups:',
    logLevel: 'info',
    historyAge: 7 * 86_400_000,
    historySize: 2e9,
    clusters: [
      ['prod-*', { labels: { tier: 'prod' }, protected: true }],
      ['*-old', { 'user-prefix': '', namespaces: ['shop'] }],
    ],
  });
  const hosts = ['fleet.invalid', 'fleet.internal', 'fleetglass-0.fleetglass-peers.fleet.svc'];
  expect(settings.allowedHost).toEqual(expect.arrayContaining(hosts));

  const mounts = podOf(full).spec.containers[0].volumeMounts.map(({ mountPath }) => mountPath);
  const { kubeconfig, tlsCert, tlsKey, dataDir, prometheusTokenFile } = settings;
  const files = [tlsCert, tlsKey, prometheusTokenFile];
  const folders = [...kubeconfig, ...files.map((file) => join(file, '..')), dataDir];
  expect([kubeconfig.length, mounts]).toEqual([2, expect.arrayContaining(folders)]);
});

test('a replica gets its pod name and shard settings, and has the port that peers look for', () => {
  const { env, ports } = podOf(full).spec.containers[0];
  const field = (fieldPath) => ({ fieldRef: { fieldPath } });
  expect(env.slice(0, 3)).toEqual([
    { name: 'FLEETGLASS_POD', valueFrom: field('metadata.name') },
    { name: 'FLEETGLASS_POD_NAMESPACE', valueFrom: field('metadata.namespace') },
    { name: 'FLEETGLASS_SHARD_BY', value: 'cluster' },
  ]);
  expect(ports).toEqual([
    { name: 'http', containerPort: settingsOf(full).port },
    { name: 'peer', containerPort: settingsOf(full).peerPort },
  ]);
});

test('only its own pods reach the port of the replicas, and no Service leads there', () => {
  const { port, peerPort } = settingsOf(plain);
  const { podSelector, ingress } = find(plain, 'NetworkPolicy').spec;
  expect(podSelector).toEqual(find(plain, 'StatefulSet').spec.selector);
  expect(ingress).toEqual([
    { ports: [{ port: peerPort }], from: [{ podSelector }] },
    { ports: [{ port }] },
  ]);
  expect(find(full, 'NetworkPolicy').spec.ingress[1]).toEqual({
    ports: [{ port }, { port: 4180 }],
    from: EVERY_OPTION.networkPolicy.from,
  });
  const services = full.filter(({ kind }) => kind === 'Service');
  expect(services.flatMap(({ spec }) => spec.ports.map((one) => one.targetPort))).toEqual([
    'http',
    'http',
  ]);
});

test('a change of the config file restarts the pods, and one of their number does not', async () => {
  expect(podOf(await helm.render({ replicas: 4 }))).toEqual(podOf(plain));
  expect(podOf(await helm.render({ config: { history: 'off' } }))).not.toEqual(podOf(plain));
});

test('peers have names before they are ready, and each replica is scraped once', () => {
  const services = full.filter(({ kind }) => kind === 'Service');
  const { selector, endpoints } = find(full, 'ServiceMonitor').spec;
  const scraped = services.filter(({ metadata }) =>
    isSelected(metadata.labels, selector.matchLabels),
  );
  expect(scraped).toMatchObject([
    {
      metadata: { name: find(full, 'StatefulSet').spec.serviceName },
      spec: {
        clusterIP: 'None',
        publishNotReadyAddresses: true,
        ports: [{ name: endpoints[0].port }],
      },
    },
  ]);
  const { labels } = podOf(full).metadata;
  expect(services.map(({ spec }) => isSelected(labels, spec.selector))).toEqual([true, true]);
});

test('the Ingress leads to the Service unbuffered, and with TLS everything speaks it', () => {
  const { metadata, spec } = find(full, 'Ingress');
  const { name, port } = spec.rules[0].http.paths[0].backend.service;
  const service = full.find((one) => one.kind === 'Service' && one.metadata.name === name);
  expect(service.spec.ports).toMatchObject([port]);
  expect(metadata.annotations).toMatchObject({
    'nginx.ingress.kubernetes.io/proxy-buffering': 'off',
    'nginx.ingress.kubernetes.io/backend-protocol': 'HTTPS',
  });
  const { startupProbe, readinessProbe, livenessProbe } = podOf(full).spec.containers[0];
  const schemes = [startupProbe, readinessProbe, livenessProbe].map((one) => one.httpGet.scheme);
  expect(new Set(schemes)).toEqual(new Set(['HTTPS']));
  expect(find(full, 'ServiceMonitor').spec.endpoints[0].scheme).toBe('https');
});

test('with a Secret and an account of your own, the chart makes neither and renders alike', async () => {
  const values = {
    auth: { existingSecret: 'mine' },
    serviceAccount: { create: false, name: 'mine' },
    rbac: { create: false },
    inCluster: { enabled: true },
  };
  const objects = await helm.render(values);
  expect(objects.map(({ kind }) => kind)).toEqual([
    'NetworkPolicy',
    'ConfigMap',
    'Service',
    'Service',
    'StatefulSet',
  ]);
  const { serviceAccountName, containers } = podOf(objects).spec;
  const token = containers[0].env.find(({ name }) => name === 'FLEETGLASS_TOKEN');
  expect([serviceAccountName, token.valueFrom.secretKeyRef.name]).toEqual(['mine', 'mine']);
  expect(await helm.render(values)).toEqual(objects);
});

test.each([
  [{ image: {} }, /Set image.repository/],
  [{ readonly: false }, /readonly/],
  [{ auth: { oidc: { clientID: 'a' } } }, /clientID/],
  [{ readOnly: 'no' }, /readOnly/],
  [{ readOnly: null }, /readOnly/],
  [{ kubeconfigs: [{ secret: 'a', configMap: 'a' }] }, /kubeconfigs/],
  [{ auth: { mode: 'oidc' } }, /needs auth.oidc.issuer/],
  [{ auth: { oidc: { issuer: 'https://id.invalid' } } }, /needs auth.mode oidc/],
  [{ auth: { adminGroups: ['platform'] } }, /need auth.mode oidc or proxy/],
  [{ hub: { context: 'hub', writes: true } }, /need readOnly: false/],
  [{ hub: { writes: true }, readOnly: false }, /needs hub.context/],
  [{ hub: { context: 'in-cluster' } }, /need inCluster.enabled/],
  [{ ingress: { enabled: true } }, /needs ingress.host/],
  [{ serviceAccount: { create: false } }, /set serviceAccount.name/],
  [{ podLabels: { 'app.kubernetes.io/name': 'other' } }, /podLabels must leave/],
  [{ replicas: 1001 }, /replicas/],
  [{ extraEnv: [{ name: 'FLEETGLASS_TOKEN', value: 'a' }] }, /use the value auth.existingSecret/],
  [{ extraEnv: [{ name: 'FLEETGLASS_READ_ONLY', value: 'false' }] }, /use the value readOnly/],
  [{ config: { inCluster: true } }, /use the value inCluster.enabled/],
])('%j is refused with its cause', async (values, cause) => {
  await expect(helm.render(values)).rejects.toThrow(cause);
});
