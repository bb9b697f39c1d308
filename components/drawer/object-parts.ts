import type { HealthStatus } from '@/lib/api/window';
import { isRecord, type KubeObject, listAt, textAt, valueAt } from '@/lib/kube/object';

/* A custom resource may hold anything under a familiar name, so nothing here trusts a shape. */

function scalarText(value: unknown): string {
  return value === null || value === undefined || typeof value === 'object' ? '' : String(value);
}

export function recordsAt(value: unknown, ...path: string[]): Record<string, unknown>[] {
  return listAt(value, ...path).filter(isRecord);
}

export function entriesAt(value: unknown, ...path: string[]): [string, string][] {
  const found = valueAt(value, ...path);
  return Object.entries(isRecord(found) ? found : {}).map(([key, one]) => [key, scalarText(one)]);
}

export function isSecret({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  changedAt: string;
}

/** Empty unless `status.conditions` is the usual list. */
export function conditionsOf(object: KubeObject): Condition[] {
  return recordsAt(object, 'status', 'conditions')
    .map((condition) => ({
      type: scalarText(condition.type),
      status: scalarText(condition.status),
      reason: scalarText(condition.reason),
      message: scalarText(condition.message),
      changedAt: scalarText(condition.lastTransitionTime ?? condition.lastUpdateTime),
    }))
    .filter(({ type }) => type !== '');
}

export interface Container {
  name: string;
  role: string;
  image: string;
  /** Null in a template, and before the kubelet has reported. */
  state: { health: HealthStatus; label: string; message: string } | null;
  restarts: number;
  lastExit: { label: string; at: string } | null;
  facts: [string, string][];
}

const CONTAINER_LISTS = [
  ['initContainers', 'initContainerStatuses', 'init'],
  ['containers', 'containerStatuses', ''],
  ['ephemeralContainers', 'ephemeralContainerStatuses', 'ephemeral'],
] as const;

function exitLabel({ reason, exitCode }: Record<string, unknown>): string {
  return `${scalarText(reason) || 'Terminated'} (exit ${scalarText(exitCode)})`;
}

function stateOf(status: unknown): Container['state'] {
  const ended = valueAt(status, 'state', 'terminated');
  if (isRecord(ended)) {
    const health = ended.exitCode === 0 ? 'Healthy' : 'Degraded';
    return { health, label: exitLabel(ended), message: textAt(ended, 'message') };
  }
  const waiting = valueAt(status, 'state', 'waiting');
  if (isRecord(waiting)) {
    const label = textAt(waiting, 'reason') || 'Waiting';
    const health = /Err|BackOff|Invalid|Failed/.test(label) ? 'Degraded' : 'Progressing';
    return { health, label, message: textAt(waiting, 'message') };
  }
  if (!valueAt(status, 'state', 'running')) return null;
  return valueAt(status, 'ready')
    ? { health: 'Healthy', label: 'Running', message: '' }
    : { health: 'Progressing', label: 'Running, not ready', message: '' };
}

function factsOf(container: unknown): Container['facts'] {
  const amounts = (side: string) =>
    entriesAt(container, 'resources', side).map((pair) => pair.join(' '));
  const ports = recordsAt(container, 'ports').map(
    (port) => `${scalarText(port.containerPort)}/${scalarText(port.protocol) || 'TCP'}`,
  );
  return Object.entries({ Ports: ports, Requests: amounts('requests'), Limits: amounts('limits') })
    .filter(([, values]) => values.length > 0)
    .map(([title, values]) => [title, values.join(', ')]);
}

/** Returns the containers of a pod, or of a workload's pod template. */
export function containersOf(object: KubeObject): Container[] {
  const spec =
    valueAt(object, 'spec', 'template', 'spec') ??
    valueAt(object, 'spec', 'jobTemplate', 'spec', 'template', 'spec') ??
    object.spec;
  return CONTAINER_LISTS.flatMap(([list, statusList, role]) =>
    recordsAt(spec, list).map((container) => {
      const status = recordsAt(object, 'status', statusList).find(
        ({ name }) => name === container.name,
      );
      const last = valueAt(status, 'lastState', 'terminated');
      return {
        name: textAt(container, 'name'),
        role,
        image: textAt(container, 'image'),
        state: stateOf(status),
        restarts: Number(scalarText(status?.restartCount)) || 0,
        lastExit: isRecord(last)
          ? { label: exitLabel(last), at: textAt(last, 'finishedAt') }
          : null,
        facts: factsOf(container),
      };
    }),
  );
}
