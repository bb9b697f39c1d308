import { Refusal } from '@/lib/actions/refusals';
import { listSome } from '@/lib/clusters/status';
import { awaitedFinalizers, specFinalizersOf } from '@/lib/kube/finalizers';
import { atVersionOf, patchWith, type Plan, type Planner } from './planner';

/** What is lost without the finalizers of Kubernetes' own controllers. */
const CONSEQUENCES = new Map([
  [
    'kubernetes',
    'Objects that are still in the namespace stay stored, and come back with a namespace of this name.',
  ],
  ['kubernetes.io/pvc-protection', 'A pod may still be using the claim.'],
  ['kubernetes.io/pv-protection', 'A claim may still be bound to the volume.'],
  ['service.kubernetes.io/load-balancer-cleanup', 'Its load balancer may be left running.'],
  [
    'customresourcecleanup.apiextensions.k8s.io',
    'Objects of its kind stay stored, and come back if it is installed again.',
  ],
]);

export function removeFinalizer(finalizer: string): Planner {
  const without = (names: string[] = []): string[] => names.filter((name) => name !== finalizer);
  return ({ target: { kind }, live }) => {
    if (!live.metadata.deletionTimestamp) {
      throw new Refusal('It is not being deleted, so no finalizer holds it up.');
    }
    const awaited = awaitedFinalizers(kind, live);
    if (!awaited.includes(finalizer)) {
      throw new Refusal(`It does not have the finalizer ${finalizer}.`, 'unchanged');
    }
    const summary = `Removes the finalizer ${finalizer}.`;
    const ofSpec = specFinalizersOf(kind, live);
    const finalized = { ...live, spec: { finalizers: without(ofSpec) } };
    const change = { metadata: { finalizers: without(live.metadata.finalizers) } };
    const plan: Plan = ofSpec.includes(finalizer)
      ? {
          write: { method: 'PUT', subresource: 'finalize', body: finalized },
          before: live,
          summary,
        }
      : atVersionOf(live, patchWith(live, change, summary));
    const left = listSome(without(awaited));
    const consequence =
      CONSEQUENCES.get(finalizer) ??
      'What it would have removed, such as a cloud resource, may be left behind.';
    return {
      ...plan,
      forecast: () =>
        `Would remove the finalizer ${finalizer}.${left && ` It would still wait for ${left}.`}`,
      report: () => `Removed the finalizer ${finalizer}.${left && ` It still waits for ${left}.`}`,
      cautions: [`This skips the cleanup that ${finalizer} stands for. ${consequence}`],
    };
  };
}
