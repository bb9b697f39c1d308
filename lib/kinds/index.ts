import { type GroupResource, kindId } from '@/lib/kube/reference';
import { roleBindings, roles, serviceAccounts, signingRequests } from './built-in/access';
import { autoscalers, autoscalersV1 } from './built-in/autoscaling';
import { cronJobs, jobs } from './built-in/batch';
import { leases, namespaces, nodes } from './built-in/cluster';
import { configMaps, secrets } from './built-in/configuration';
import { coreEvents, events } from './built-in/events';
import {
  apiServices,
  customResourceDefinitions,
  webhookConfigurations,
} from './built-in/extensions';
import {
  endpoints,
  endpointSlices,
  ingressClasses,
  ingresses,
  networkPolicies,
  services,
} from './built-in/network';
import { pods } from './built-in/pods';
import { disruptionBudgets, priorityClasses, resourceQuotas } from './built-in/policy';
import { persistentVolumeClaims, persistentVolumes, storageClasses } from './built-in/storage';
import {
  controllerRevisions,
  daemonSets,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
} from './built-in/workloads';
import { customRules } from './custom';
import type { CustomSchema, KindRules } from './rules';

export { customSchemaOf } from './custom';

/** By kind id. An entry `ID/VERSION` is for a version whose shape differs from the others'. */
export const BUILT_IN_RULES: ReadonlyMap<string, KindRules> = new Map([
  ['configmaps', configMaps],
  ['endpoints', endpoints],
  ['events', coreEvents],
  ['namespaces', namespaces],
  ['nodes', nodes],
  ['persistentvolumeclaims', persistentVolumeClaims],
  ['persistentvolumes', persistentVolumes],
  ['pods', pods],
  ['replicationcontrollers', replicationControllers],
  ['resourcequotas', resourceQuotas],
  ['secrets', secrets],
  ['serviceaccounts', serviceAccounts],
  ['services', services],
  ['mutatingwebhookconfigurations.admissionregistration.k8s.io', webhookConfigurations],
  ['validatingwebhookconfigurations.admissionregistration.k8s.io', webhookConfigurations],
  ['customresourcedefinitions.apiextensions.k8s.io', customResourceDefinitions],
  ['apiservices.apiregistration.k8s.io', apiServices],
  ['controllerrevisions.apps', controllerRevisions],
  ['daemonsets.apps', daemonSets],
  ['deployments.apps', deployments],
  ['replicasets.apps', replicaSets],
  ['statefulsets.apps', statefulSets],
  ['horizontalpodautoscalers.autoscaling', autoscalers],
  ['horizontalpodautoscalers.autoscaling/v1', autoscalersV1],
  ['cronjobs.batch', cronJobs],
  ['jobs.batch', jobs],
  ['certificatesigningrequests.certificates.k8s.io', signingRequests],
  ['leases.coordination.k8s.io', leases],
  ['endpointslices.discovery.k8s.io', endpointSlices],
  ['events.events.k8s.io', events],
  ['ingressclasses.networking.k8s.io', ingressClasses],
  ['ingresses.networking.k8s.io', ingresses],
  ['networkpolicies.networking.k8s.io', networkPolicies],
  ['poddisruptionbudgets.policy', disruptionBudgets],
  ['clusterrolebindings.rbac.authorization.k8s.io', roleBindings],
  ['clusterroles.rbac.authorization.k8s.io', roles],
  ['rolebindings.rbac.authorization.k8s.io', roleBindings],
  ['roles.rbac.authorization.k8s.io', roles],
  ['priorityclasses.scheduling.k8s.io', priorityClasses],
  ['storageclasses.storage.k8s.io', storageClasses],
]);

/** It may be a custom resource whose CRD cannot be read, so the conventions for health apply. */
const OTHER_KIND = customRules({ printerColumns: [], selectableFields: [] });

/** With `custom` the rules are compiled afresh, so keep them for as long as the CRD is the same. */
export function rulesFor(
  kind: GroupResource & { version: string },
  custom?: CustomSchema,
): KindRules {
  if (custom) return customRules(custom);
  const id = kindId(kind);
  return BUILT_IN_RULES.get(`${id}/${kind.version}`) ?? BUILT_IN_RULES.get(id) ?? OTHER_KIND;
}
