import { expect, vi } from 'vitest';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import { customSchemaOf, rulesFor } from '@/lib/kinds';
import type { KindRules } from '@/lib/kinds/rules';
import type { KubeObject } from '@/lib/kube/object';
import { kindId, resourcePath, type ServedResource } from '@/lib/kube/reference';
import { ADMINISTRATION_SAMPLES } from './administration';
import { CUSTOM_SAMPLES, DEFINITION_SAMPLES } from './custom';
import { NETWORK_SAMPLES } from './network';
import { POD_SAMPLES } from './pods';
import { addSamples } from './sample';
import { WORKLOAD_SAMPLES } from './workloads';

/** Every kind that has rules, in the states that kubectl prints differently. */
export const SAMPLE_SETS = [
  DEFINITION_SAMPLES,
  POD_SAMPLES,
  ...WORKLOAD_SAMPLES,
  ...NETWORK_SAMPLES,
  ...ADMINISTRATION_SAMPLES,
  ...CUSTOM_SAMPLES,
];

export async function addAllSamples(cluster: RealCluster): Promise<void> {
  for (const set of SAMPLE_SETS) {
    const list = () => cluster.request('GET', resourcePath(set.served));
    // A CRD's kind is served a moment after the CRD is created.
    await vi.waitFor(async () => expect((await list()).status).toBe(200), { timeout: 60_000 });
    await addSamples(cluster, set);
  }
}

/** The kind's rules, from its CRD if the cluster has one. */
export async function rulesIn(cluster: RealCluster, served: ServedResource): Promise<KindRules> {
  const path = resourcePath(DEFINITION_SAMPLES.served, '', kindId(served));
  const { status, json } = await cluster.request<KubeObject>('GET', path);
  return rulesFor(served, status === 200 ? customSchemaOf(json, served.version) : undefined);
}
