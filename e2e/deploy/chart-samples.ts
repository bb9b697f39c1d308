const text = { type: 'string' };
const fields = (properties: object): object => ({ type: 'object', properties });
const secretKey = fields({ name: text, key: text });

const endpoint = fields({
  port: text,
  scheme: text,
  path: text,
  interval: text,
  authorization: fields({ credentials: secretKey }),
  tlsConfig: fields({ serverName: text, ca: fields({ secret: secretKey }) }),
});

const monitor = fields({
  jobLabel: text,
  selector: fields({ matchLabels: { type: 'object', additionalProperties: text } }),
  endpoints: { type: 'array', items: endpoint },
});

/** Only those of the Prometheus operator's fields that the chart means to use. */
export const SERVICE_MONITOR_CRD = {
  metadata: { name: 'servicemonitors.monitoring.coreos.com' },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: fields({ spec: monitor }) },
      },
    ],
  },
};

/** Values that turn on every optional part of the chart. */
export const EVERY_OPTION = {
  image: { repository: 'fleetglass', digest: `sha256:${'0'.repeat(64)}`, pullSecrets: ['pull'] },
  replicas: 3,
  shardBy: 'cluster',
  readOnly: false,
  kubeconfigs: [{ secret: 'members' }, { configMap: 'members', keys: ['eu'], optional: true }],
  inCluster: {
    enabled: true,
    apiGroups: ['*', 'example.com'],
    extraRules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }],
  },
  clusters: [
    { match: 'prod-*', labels: { tier: 'prod' }, protected: true },
    { match: '*-old', userPrefix: '', namespaces: ['shop'] },
  ],
  hub: { context: 'in-cluster', writes: true },
  writeEventTypes: true,
  prometheus: {
    url: 'https://store.example/prometheus',
    clusterLabel: 'cluster',
    tenant: 'fleet',
    existingSecret: 'store',
    namespaces: ['default'],
  },
  allowedHosts: ['fleet.internal'],
  auth: {
    mode: 'oidc',
    adminUsers: ['$(HOME)'],
    adminGroups: ['cn=platform,dc=example'],
    userPrefix: 'oidc:',
    groupPrefix: 'groups:',
    signOutUrl: '/out',
    oidc: {
      issuer: 'https://id.invalid',
      clientId: '1234',
      existingSecret: 'client',
      scopes: ['email', 'roles'],
      userClaim: 'sub',
      groupsClaim: 'roles',
    },
  },
  config: { 'history-age': '7d', historySize: 2_000_000_000 },
  tls: { existingSecret: 'serving' },
  service: { port: 443, annotations: { team: 'platform' } },
  ingress: { enabled: true, className: 'nginx', host: 'fleet.invalid', tlsSecret: 'front' },
  serviceMonitor: { enabled: true, labels: { release: 'monitoring' } },
  persistence: { storageClass: 'fast' },
  serviceAccount: { name: 'viewer', annotations: { 'example.com/role': 'fleet' } },
  projectedTokens: [{ name: 'members', audience: 'fleet', expirationSeconds: 1_000_000 }],
  initContainers: [{ name: 'login', image: 'login', command: ['cp', '/login', '/plugins/'] }],
  extraContainers: [{ name: 'proxy', image: 'proxy', ports: [{ containerPort: 4180 }] }],
  networkPolicy: { from: [{ namespaceSelector: { matchLabels: { team: 'platform' } } }] },
  extraArgs: ['--log-level=info'],
  extraEnv: [{ name: 'HOME', value: '/extra' }],
  extraVolumes: [{ name: 'extra', emptyDir: {} }],
  extraVolumeMounts: [{ name: 'extra', mountPath: '/extra' }],
  podLabels: { 'example.com/identity': 'true' },
  podAnnotations: { team: 'platform' },
  priorityClassName: 'system-cluster-critical',
  nodeSelector: { pool: 'tools' },
  tolerations: [{ key: 'tools', operator: 'Exists' }],
  affinity: { podAntiAffinity: {} },
  topologySpreadConstraints: [
    { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' },
  ],
};
