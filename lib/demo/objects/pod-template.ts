import type { Workload } from '@/lib/demo/catalogue/workloads';
import { labelsOf } from './metadata';

export const REGISTRY = 'registry.example.com';
/** A ConfigMap and a Secret that several workloads of a namespace may use. */
export const SHARED_CONFIG = 'shared-settings';
export const PULL_SECRET = 'registry-login';
export const GRACE_SECONDS = 30;

export function repositoryOf({ namespace, name }: Workload): string {
  return `${REGISTRY}/${namespace}/${name}`;
}

export function imageOf(workload: Workload): string {
  return `${repositoryOf(workload)}:${workload.version}`;
}

function probe(path: string, periodSeconds: number): object {
  return {
    httpGet: { path, port: 'main', scheme: 'HTTP' },
    timeoutSeconds: 2,
    periodSeconds,
    successThreshold: 1,
    failureThreshold: 3,
  };
}

function containerOf(workload: Workload, extraMounts: object[]): object {
  const { name, namespace, port, cpu, memory, cpuLimit, storage, uses = [] } = workload;
  const shared = { name: SHARED_CONFIG };
  const limits = { ...(cpuLimit && { cpu: cpuLimit }), memory };
  const fieldRef = { apiVersion: 'v1', fieldPath: 'metadata.name' };
  const secretKeyRef = { name: `${namespace}-credentials`, key: 'api-key' };
  return {
    name,
    image: imageOf(workload),
    env: [
      { name: 'POD_NAME', valueFrom: { fieldRef } },
      { name: 'API_KEY', valueFrom: { secretKeyRef } },
      { name: 'NODE_NAME', valueFrom: { fieldRef: { ...fieldRef, fieldPath: 'spec.nodeName' } } },
      { name: 'CONFIG_FILE', value: `/etc/${name}/settings.yaml` },
      { name: 'TELEMETRY_ENDPOINT', value: 'http://collector.analytics.svc:4317' },
      ...(uses.includes('config-key')
        ? [{ name: 'REGION', valueFrom: { configMapKeyRef: { ...shared, key: 'REGION' } } }]
        : []),
    ],
    ...(uses.includes('env-from') && {
      envFrom: [{ configMapRef: shared }, { secretRef: { name: secretKeyRef.name } }],
    }),
    resources: { ...(!workload.unlimited && { limits }), requests: { cpu, memory } },
    volumeMounts: [
      { name: 'config', readOnly: true, mountPath: `/etc/${name}` },
      { name: 'scratch', mountPath: '/tmp' },
      ...(storage ? [{ name: 'data', mountPath: '/var/lib/data' }] : []),
      ...(uses.includes('tls-volume')
        ? [{ name: 'tls', readOnly: true, mountPath: '/etc/tls' }]
        : []),
      ...extraMounts,
    ],
    ...(port && {
      ports: [{ name: 'main', containerPort: port, protocol: 'TCP' }],
      startupProbe: probe('/healthz', 10),
      livenessProbe: probe('/healthz', 20),
      readinessProbe: probe('/readyz', 5),
    }),
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    imagePullPolicy: 'IfNotPresent',
    securityContext: workload.privileged
      ? { privileged: true }
      : { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true },
  };
}

/** `added` is what a pod gets beyond its template. */
export function podSpecOf(
  workload: Workload,
  added: { volumes: object[]; mounts: object[] } = { volumes: [], mounts: [] },
): object {
  const configMap = { name: `${workload.name}-config`, defaultMode: 420 };
  const { uses = [] } = workload;
  const tls = { name: 'tls', secret: { secretName: `${workload.name}-tls`, defaultMode: 420 } };
  return {
    volumes: [
      { name: 'config', configMap },
      { name: 'scratch', emptyDir: {} },
      ...(uses.includes('tls-volume') ? [tls] : []),
      ...added.volumes,
    ],
    ...(uses.includes('pull-secret') && { imagePullSecrets: [{ name: PULL_SECRET }] }),
    containers: [containerOf(workload, added.mounts)],
    restartPolicy: workload.port ? 'Always' : 'Never',
    terminationGracePeriodSeconds: GRACE_SECONDS,
    dnsPolicy: 'ClusterFirst',
    serviceAccountName: 'default',
    securityContext: { runAsNonRoot: true },
    schedulerName: 'default-scheduler',
  };
}

export function podTemplateOf(workload: Workload, labels: Record<string, string> = {}): object {
  return { metadata: { labels: { ...labelsOf(workload), ...labels } }, spec: podSpecOf(workload) };
}
