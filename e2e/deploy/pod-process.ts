import { join } from 'node:path';
import type { Scratch } from '@/e2e/support/kubeconfigs';
import { clientOf, startProduct, type Product } from '@/e2e/support/product/product';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { writeVolume } from '@/e2e/support/volumes';

interface Variable {
  name: string;
  value?: string;
  valueFrom?: {
    fieldRef?: { fieldPath: string };
    secretKeyRef?: { name: string; key: string };
  };
}

interface Volume {
  name: string;
  secret?: { secretName: string };
  configMap?: { name: string };
}

interface Container {
  args: string[];
  env: Variable[];
  volumeMounts: { name: string; mountPath: string }[];
}

interface Pod {
  metadata: { name: string; namespace: string };
  spec: { containers: [Container]; volumes: Volume[] };
}

type Files = Record<string, string>;

/** As Kubernetes reads a container's arguments: `$(NAME)` is a variable, and `$$` a dollar sign. */
export function expandVariables(text: string, variables: Record<string, string>): string {
  return text.replace(/\$\$|\$\((\w+)\)/g, (whole, name?: string) =>
    name ? (variables[name] ?? whole) : '$',
  );
}

async function filesOf(cluster: RealCluster, pod: Pod, volume: Omit<Volume, 'name'>) {
  const { secret, configMap } = volume;
  if (!secret && !configMap) return {};
  const object = secret ? `secrets/${secret.secretName}` : `configmaps/${configMap?.name}`;
  const path = `/api/v1/namespaces/${pod.metadata.namespace}/${object}`;
  const { status, text, json } = await cluster.request<{ data: Files }>('GET', path);
  if (status !== 200) throw new Error(`The pod cannot start: ${text}`);
  const decode = (value: string) => Buffer.from(value, secret ? 'base64' : 'utf8').toString();
  return Object.fromEntries(Object.entries(json.data).map(([key, value]) => [key, decode(value)]));
}

async function valueOf(cluster: RealCluster, pod: Pod, { value, valueFrom }: Variable) {
  const { fieldRef, secretKeyRef } = valueFrom ?? {};
  const { name, namespace } = pod.metadata;
  const fields: Files = { 'metadata.name': name, 'metadata.namespace': namespace };
  if (fieldRef) return fields[fieldRef.fieldPath];
  if (!secretKeyRef) return value;
  const files = await filesOf(cluster, pod, { secret: { secretName: secretKeyRef.name } });
  return files[secretKeyRef.key];
}

/**
 * Runs the built command with a pod's arguments, variables and volumes. Unlike a kubelet, it puts
 * the volumes in a scratch folder and takes a free port on loopback. It drops `--in-cluster`, whose
 * token has a fixed path, so the account's token must come in a kubeconfig.
 */
export async function startPodProcess(
  cluster: RealCluster,
  pod: Pod,
  scratch: Scratch,
): Promise<Product> {
  const [container] = pod.spec.containers;
  const root = join(scratch.folder, pod.metadata.namespace, pod.metadata.name);
  for (const { name, mountPath } of container.volumeMounts) {
    const volume = pod.spec.volumes.find((one) => one.name === name)!;
    writeVolume(join(root, mountPath), await filesOf(cluster, pod, volume));
  }
  const moved = (text: string): string =>
    container.volumeMounts.some(({ mountPath }) => text.startsWith(mountPath))
      ? join(root, text)
      : text;

  const env: Files = {};
  for (const variable of container.env) {
    const value = await valueOf(cluster, pod, variable);
    if (value !== undefined) env[variable.name] = moved(value);
  }
  const args = container.args
    .filter((argument) => !/^--(host|port|peer-port|in-cluster)(=|$)/.test(argument))
    .map((argument) => expandVariables(argument, env).replace(/(?<==).*/, moved));

  const product = await startProduct({ args, env });
  const token = env.FLEETGLASS_TOKEN ?? '';
  return { ...product, token, ...clientOf(product.url, { authorization: `Bearer ${token}` }) };
}
