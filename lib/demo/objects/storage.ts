import type { Workload } from '@/lib/demo/catalogue/workloads';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, CONTROLLER_MANAGER, selectorOf, type Identity } from './metadata';

export const STORAGE_CLASS = 'fast-ssd';
const DRIVER = 'disks.example.com';

const COMMON = {
  accessModes: ['ReadWriteOnce'],
  storageClassName: STORAGE_CLASS,
  volumeMode: 'Filesystem',
};

export function claimSpecOf({ storage }: Workload): object {
  return { ...COMMON, resources: { requests: { storage } } };
}

export function buildStorageClass(identity: Identity): KubeObject {
  return assemble(identity, {
    provisioner: DRIVER,
    reclaimPolicy: 'Delete',
    allowVolumeExpansion: true,
    volumeBindingMode: 'WaitForFirstConsumer',
  });
}

export function buildClaim(identity: Identity, workload: Workload, volume: Identity): KubeObject {
  const capacity = { storage: workload.storage };
  const content = {
    metadata: { labels: selectorOf(workload), finalizers: ['kubernetes.io/pvc-protection'] },
    spec: { ...claimSpecOf(workload), volumeName: volume.name },
    status: { phase: 'Bound', accessModes: COMMON.accessModes, capacity },
  };
  return assemble(identity, content, { manager: CONTROLLER_MANAGER });
}

export function buildVolume(identity: Identity, workload: Workload, claim: Identity): KubeObject {
  const { apiVersion, kind, namespace, name, uid } = claim;
  const spec = {
    ...COMMON,
    capacity: { storage: workload.storage },
    csi: { driver: DRIVER, volumeHandle: `disk-${identity.uid}`, fsType: 'ext4' },
    claimRef: { apiVersion, kind, namespace, name, uid },
    persistentVolumeReclaimPolicy: 'Delete',
  };
  return assemble(identity, { spec, status: { phase: 'Bound' } }, { manager: 'csi-provisioner' });
}
