import { clusterScoped, condition, minutesAgo, NAMESPACE, namespaced, type Sample } from './sample';

const volume = (spec: object): object => ({
  capacity: { storage: '1536Mi' },
  accessModes: ['ReadWriteMany', 'ReadWriteOnce', 'ReadOnlyMany'],
  csi: { driver: 'example.com', volumeHandle: 'disk' },
  ...spec,
});
const claim = { accessModes: ['ReadWriteOncePod'], resources: { requests: { storage: '1Gi' } } };
const oldStorageClass = { annotations: { 'volume.beta.kubernetes.io/storage-class': 'old' } };

const microsecondsAgo = (minutes: number) => minutesAgo(minutes).replace('Z', '.000250Z');
const subject = { kind: 'Pod', namespace: NAMESPACE, name: 'web', uid: '1', apiVersion: 'v1' };
const reported = {
  regarding: { ...subject, resourceVersion: '7' },
  eventTime: microsecondsAgo(50),
  reportingController: 'example.com/scheduler',
  reportingInstance: 'one',
  action: 'Binding',
  reason: 'Scheduled',
  type: 'Normal',
  note: 'Assigned',
};

const binding: Sample = {
  roleRef: { kind: 'ClusterRole', name: 'nothing' },
  subjects: [
    { kind: 'User', name: 'bob' },
    { kind: 'ServiceAccount', namespace: NAMESPACE, name: 'robot' },
    { kind: 'Group', name: 'team' },
    { kind: 'User', name: 'ann' },
  ],
};

/** Without rules it is never called. */
const webhooks = ['a', 'b'].map((name) => ({
  name: `${name}.example.com`,
  clientConfig: { url: 'https://127.0.0.1' },
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
}));

const signingRequest = (spec: object, status?: object): Sample => ({
  storedUnder: 'certificatesigningrequests',
  spec: { signerName: 'example.com/signer', username: 'ann', ...spec },
  status,
});

const RBAC = 'rbac.authorization.k8s.io/v1';
const ADMISSION = 'admissionregistration.k8s.io/v1';

export const ADMINISTRATION_SAMPLES = [
  clusterScoped('v1/nodes', 'Node', {
    new: {},
    worker: {
      metadata: {
        labels: {
          'node-role.kubernetes.io/worker': '',
          'node-role.kubernetes.io/edge': 'true',
          'kubernetes.io/role': 'worker',
        },
      },
      status: {
        conditions: [condition('DiskPressure', 'False'), condition('Ready')],
        addresses: [
          { type: 'ExternalIP', address: '127.4.0.1' },
          { type: 'InternalIP', address: '127.4.0.2' },
          { type: 'InternalIP', address: '127.4.0.3' },
        ],
        nodeInfo: {
          kubeletVersion: 'v1.34.3',
          osImage: 'Debian',
          kernelVersion: '6.1.0',
          containerRuntimeVersion: 'containerd://2.1',
        },
      },
    },
    cordoned: {
      metadata: { labels: { 'kubernetes.io/role': 'agent' } },
      spec: { unschedulable: true },
      status: { conditions: [condition('Ready', 'Unknown')] },
    },
  }),
  clusterScoped('v1/namespaces', 'Namespace', { leaving: { deleting: true } }),
  namespaced('v1/configmaps', 'ConfigMap', {
    empty: {},
    mixed: { data: { a: '1', b: '2' }, binaryData: { c: 'AA==' } },
  }),
  namespaced('v1/secrets', 'Secret', {
    empty: {},
    login: { type: 'kubernetes.io/basic-auth', stringData: { username: 'a', password: 'b' } },
  }),
  namespaced('v1/serviceaccounts', 'ServiceAccount', {
    plain: {},
    robot: { secrets: [{ name: 'login' }] },
  }),
  clusterScoped('v1/persistentvolumes', 'PersistentVolume', {
    new: { metadata: oldStorageClass, spec: volume({}) },
    leaving: { spec: volume({ volumeMode: 'Block' }), deleting: true },
    failed: {
      spec: volume({
        claimRef: { namespace: NAMESPACE, name: 'data' },
        storageClassName: 'fast',
        volumeAttributesClassName: 'gold',
      }),
      status: { phase: 'Failed', reason: 'RecycleFailed' },
    },
  }),
  namespaced('v1/persistentvolumeclaims', 'PersistentVolumeClaim', {
    new: { metadata: oldStorageClass, spec: claim },
    leaving: { spec: { ...claim, volumeName: 'disk' }, deleting: true },
    bound: {
      spec: {
        ...claim,
        volumeName: 'disk',
        storageClassName: 'fast',
        volumeAttributesClassName: 'gold',
      },
      status: { phase: 'Bound', capacity: { storage: '2Gi' }, accessModes: claim.accessModes },
    },
  }),
  clusterScoped('storage.k8s.io/v1/storageclasses', 'StorageClass', {
    plain: { provisioner: 'example.com/disk' },
    tuned: {
      provisioner: 'example.com/disk',
      reclaimPolicy: 'Retain',
      volumeBindingMode: 'WaitForFirstConsumer',
      allowVolumeExpansion: true,
    },
  }),
  namespaced('v1/events', 'Event', {
    bare: { involvedObject: { kind: 'Node' } },
    once: { involvedObject: subject, firstTimestamp: minutesAgo(20), source: { component: 'a' } },
    repeated: {
      involvedObject: { ...subject, fieldPath: 'spec.containers{web}' },
      source: { component: 'kubelet', host: 'worker' },
      firstTimestamp: minutesAgo(90),
      lastTimestamp: minutesAgo(15),
      count: 12,
      type: 'Warning',
      reason: 'Back,Off=\\',
      message: ' Restarting\n',
    },
  }),
  namespaced('events.k8s.io/v1/events', 'Event', {
    single: reported,
    series: { ...reported, series: { count: 4, lastObservedTime: microsecondsAgo(12) } },
  }),
  namespaced('coordination.k8s.io/v1/leases', 'Lease', {
    free: {},
    held: { spec: { holderIdentity: 'worker' } },
  }),
  clusterScoped('scheduling.k8s.io/v1/priorityclasses', 'PriorityClass', {
    zero: { globalDefault: true },
    meek: { value: -5, preemptionPolicy: 'Never' },
  }),
  namespaced(`${RBAC}/roles`, 'Role', { empty: {} }),
  clusterScoped(`${RBAC}/clusterroles`, 'ClusterRole'),
  namespaced(`${RBAC}/rolebindings`, 'RoleBinding', { binding }),
  clusterScoped(`${RBAC}/clusterrolebindings`, 'ClusterRoleBinding', { binding }),
  clusterScoped(`${ADMISSION}/mutatingwebhookconfigurations`, 'MutatingWebhookConfiguration', {
    empty: {},
    two: { webhooks },
  }),
  clusterScoped(`${ADMISSION}/validatingwebhookconfigurations`, 'ValidatingWebhookConfiguration', {
    two: { webhooks },
  }),
  clusterScoped('certificates.k8s.io/v1/certificatesigningrequests', 'CertificateSigningRequest', {
    pending: signingRequest({ signerName: 'example.com/other' }),
    denied: signingRequest({}, { conditions: [condition('Approved'), condition('Denied')] }),
    failed: signingRequest({}, { conditions: [condition('Approved'), condition('Failed')] }),
    issued: signingRequest(
      { expirationSeconds: 90_000 },
      { conditions: [condition('Approved')], certificate: 'AA==' },
    ),
  }),
  clusterScoped('apiregistration.k8s.io/v1/apiservices', 'APIService', {
    'v1.absent.example.com': {
      spec: {
        group: 'absent.example.com',
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        service: { namespace: NAMESPACE, name: 'absent' },
      },
    },
  }),
  // Scoped to a class that no sample has, so that the quota refuses none of them.
  namespaced('v1/resourcequotas', 'ResourceQuota', {
    empty: {},
    used: {
      spec: {
        scopeSelector: {
          matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['unused'] }],
        },
      },
      status: {
        hard: { pods: '10', 'limits.memory': '2Gi', 'requests.cpu': '2', 'limits.cpu': '4' },
        used: { 'requests.cpu': '500m', 'limits.memory': '1Gi' },
      },
    },
  }),
];
