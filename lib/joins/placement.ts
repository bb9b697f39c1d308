/** For each column, the node labels that hold its value. The first that a node has counts. */
export const PLACEMENT_LABELS: Record<string, string[]> = {
  zone: ['topology.kubernetes.io/zone', 'failure-domain.beta.kubernetes.io/zone'],
  'instance-type': ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'],
  pool: [
    'karpenter.sh/nodepool',
    'eks.amazonaws.com/nodegroup',
    'alpha.eksctl.io/nodegroup-name',
    'cloud.google.com/gke-nodepool',
    'kubernetes.azure.com/agentpool',
    'agentpool',
    'doks.digitalocean.com/node-pool',
    'kops.k8s.io/instancegroup',
    'worker.gardener.cloud/pool',
    'lke.linode.com/pool-id',
    'k8s.scaleway.com/pool-name',
    'ibm-cloud.kubernetes.io/worker-pool-name',
    'karpenter.sh/provisioner-name',
  ],
};
