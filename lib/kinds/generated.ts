import { LAST_APPLIED, listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';

const annotation = (key: string): string => `metadata.annotations["${key}"]`;

/** What Rancher and Fleet record on the objects that they apply or watch. */
const OF_RANCHER = [
  'field.cattle.io/publicEndpoints',
  'field.cattle.io/creatorId',
  'cattle.io/status',
  'objectset.rio.cattle.io/*',
  'lifecycle.cattle.io/*',
  'management.cattle.io/pod-*',
].map(annotation);

/** The names and states of the cloud resources behind a Service or an Ingress. */
const OF_LOAD_BALANCERS = [
  ...['backends', '*forwarding-rule', '*target-proxy', '*url-map', 'ssl-cert', 'static-ip'].map(
    (key) => `ingress.kubernetes.io/${key}`,
  ),
  ...['backend-service', '*forwarding-rule*', 'firewall-rule*', 'healthcheck'].map(
    (key) => `service.kubernetes.io/${key}`,
  ),
  'cloud.google.com/neg-status',
  'networking.gke.io/target-pool',
  'kubernetes.digitalocean.com/load-balancer-id',
  'loadbalancer.openstack.org/load-balancer-*',
  'service.beta.kubernetes.io/scw-loadbalancer-id',
  'kubernetes.civo.com/loadbalancer-id',
  'metallb.universe.tf/ip-allocated-from-pool',
  'metallb.io/ip-allocated-from-pool',
].map(annotation);

/** A path is written as `pathOf` writes it, and `*` stands for any text. */
const OF_EVERY_KIND = [
  'apiVersion',
  'kind',
  'status',
  ...['uid', 'resourceVersion', 'generation', 'managedFields', 'selfLink'].map(
    (field) => `metadata.${field}`,
  ),
  'metadata.creationTimestamp',
  'metadata.finalizers[*]',
  // In a template, some versions of Kubernetes write a null here and some nothing.
  '*.metadata.creationTimestamp',
  'metadata.ownerReferences[*].uid',
  annotation(LAST_APPLIED),
  annotation('argocd.argoproj.io/tracking-id'),
  annotation('resourcetemplate.karmada.io/*'),
  'metadata.*["work.karmada.io/*"]',
  `*.${annotation('kubectl.kubernetes.io/restartedAt')}`,
  ...OF_RANCHER,
  'metadata.labels["objectset.rio.cattle.io/hash"]',
  `*.${annotation('cattle.io/timestamp')}`,
  annotation('autopilot.gke.io/resource-adjustment'),
  annotation('autopilot.gke.io/warden-version'),
];

const NETWORK_ENDPOINT_GROUPS = annotation('cloud.google.com/neg');
const ROLLOUT = [annotation('deployment.kubernetes.io/*')];
const CONTROLLER_UID = ['*abels.controller-uid', '*abels["batch.kubernetes.io/controller-uid"]'];
const WEBHOOK_CERTIFICATES = ['webhooks[*].clientConfig.caBundle'];

const OF_KIND: Record<string, string[]> = {
  'deployments.apps': ROLLOUT,
  'replicasets.apps': ROLLOUT,
  'daemonsets.apps': [annotation('deprecated.daemonset.template.generation')],
  'jobs.batch': CONTROLLER_UID,
  'ingresses.networking.k8s.io': OF_LOAD_BALANCERS,
  namespaces: ['metadata.*["field.cattle.io/projectId"]', annotation('openshift.io/sa.scc.*')],
  'horizontalpodautoscalers.autoscaling': ['conditions', 'current-metrics'].map((key) =>
    annotation(`autoscaling.alpha.kubernetes.io/${key}`),
  ),
  pods: [
    'spec.nodeName',
    'spec.*[name=kube-api-access-*]',
    'metadata.labels.controller-revision-hash',
    ...CONTROLLER_UID,
    ...[
      'cni.projectcalico.org/podIP*',
      'cni.projectcalico.org/containerID',
      'k8s.v1.cni.cncf.io/network-status',
      'k8s.ovn.org/pod-networks',
    ].map(annotation),
  ],
  services: [
    'spec.clusterIP',
    'spec.clusterIPs',
    'spec.ports[*].nodePort',
    'spec.healthCheckNodePort',
    ...OF_LOAD_BALANCERS,
    NETWORK_ENDPOINT_GROUPS,
  ],
  persistentvolumeclaims: [
    'spec.volumeName',
    annotation('pv.kubernetes.io/*'),
    annotation('volume.kubernetes.io/selected-node'),
    annotation('volume.*kubernetes.io/storage-provisioner'),
    annotation('volume.kubernetes.io/storage-resizer'),
  ],
  persistentvolumes: ['spec.claimRef.uid', 'spec.claimRef.resourceVersion'],
  serviceaccounts: ['secrets[name=*-token-*]'],
  secrets: [annotation('kubernetes.io/service-account.uid')],
  'leases.coordination.k8s.io': ['spec.acquireTime', 'spec.renewTime', 'spec.leaseTransitions'],
  'mutatingwebhookconfigurations.admissionregistration.k8s.io': WEBHOOK_CERTIFICATES,
  'validatingwebhookconfigurations.admissionregistration.k8s.io': WEBHOOK_CERTIFICATES,
  'customresourcedefinitions.apiextensions.k8s.io': [
    'spec.conversion.webhook.clientConfig.caBundle',
  ],
  'apiservices.apiregistration.k8s.io': ['spec.caBundle'],
};

/** The fields that a cluster fills in itself, and so differ between copies of one manifest. */
export function generatedPaths(kind: string): string[] {
  return [...OF_EVERY_KIND, ...(Object.hasOwn(OF_KIND, kind) ? OF_KIND[kind]! : [])];
}

/** The finalizers of Kubernetes' own controllers, of the clouds' and of Rancher's. */
const PLATFORM_FINALIZER = /(^|\.)(kubernetes\.io|k8s\.aws|gke\.io|cattle\.io|karmada\.io)\//;

/** Whether a user must have set this value, at a path that the cluster usually fills in. */
export function isChosen(path: string, value: unknown, object: KubeObject): boolean {
  // This is how a user asks for a headless Service.
  if (path === 'spec.clusterIP') return value === 'None';
  if (path.endsWith('.nodePort')) return isRequestedNodePort(object, value);
  if (path.startsWith('metadata.finalizers')) return !PLATFORM_FINALIZER.test(`${value}`);
  // GKE adds the annotation by itself, with just this value.
  return path === NETWORK_ENDPOINT_GROUPS && !/^\{"ingress": ?true\}$/.test(`${value}`);
}

/** A port that the server allocates belongs to no field manager. */
function isRequestedNodePort(service: KubeObject, nodePort: unknown): boolean {
  const entry = listAt(service, 'spec', 'ports').find(
    (one) => valueAt(one, 'nodePort') === nodePort,
  );
  const key = `k:{"port":${valueAt(entry, 'port')},"protocol":"${textAt(entry, 'protocol')}"}`;
  return listAt(service, 'metadata', 'managedFields').some((manager) =>
    valueAt(manager, 'fieldsV1', 'f:spec', 'f:ports', key, 'f:nodePort'),
  );
}

/** The field managers under which a HorizontalPodAutoscaler or KEDA scales. */
const AUTOSCALING_MANAGER = /^(kube-controller-manager|keda.*)$/;

/** Whether the object's managedFields say that an autoscaler last set its replicas. */
export function wasAutoscaled(object: KubeObject): boolean {
  return listAt(object, 'metadata', 'managedFields').some(
    (entry) =>
      textAt(entry, 'subresource') === 'scale' &&
      AUTOSCALING_MANAGER.test(textAt(entry, 'manager')) &&
      valueAt(entry, 'fieldsV1', 'f:spec', 'f:replicas') !== undefined,
  );
}
