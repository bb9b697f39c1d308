import type {
  V1PersistentVolume,
  V1PersistentVolumeClaim,
  V1StorageClass,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { trueCondition } from '@/lib/kinds/conditions';
import { AGE, type ColumnDefinition, defineKind, type Wire } from '@/lib/kinds/define';
import { degraded, healthy, progressing, suspended } from '@/lib/kinds/health';
import { lastWriteTime } from '@/lib/kinds/health-time';
import { UNSET } from './format';

type Volume = Wire<V1PersistentVolume>;
type Claim = Wire<V1PersistentVolumeClaim>;

const ACCESS_MODES = [
  ['ReadWriteOnce', 'RWO'],
  ['ReadOnlyMany', 'ROX'],
  ['ReadWriteMany', 'RWX'],
  ['ReadWriteOncePod', 'RWOP'],
] as const;

function accessModes(modes: string[] | undefined): string {
  const present = ACCESS_MODES.filter(([mode]) => modes?.includes(mode));
  return present.map(([, abbreviation]) => abbreviation).join(',');
}

const STATUS: ColumnDefinition<Volume | Claim> = {
  title: 'Status',
  read: ({ metadata, status }) => (metadata?.deletionTimestamp ? 'Terminating' : status?.phase),
};

function classOf({ metadata, spec }: Volume | Claim): string | undefined {
  return (
    metadata?.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? spec?.storageClassName
  );
}

const CLASSES: ColumnDefinition<Volume | Claim>[] = [
  { title: 'StorageClass', read: classOf },
  { title: 'VolumeAttributesClass', read: ({ spec }) => spec?.volumeAttributesClassName ?? UNSET },
];

const VOLUME_MODE: ColumnDefinition<Volume | Claim> = {
  title: 'VolumeMode',
  wide: true,
  read: ({ spec }) => spec?.volumeMode ?? UNSET,
};

function volumeHealth({ spec, status }: Volume): Health {
  const phase = status?.phase || 'Pending';
  if (phase === 'Bound' || phase === 'Available') return healthy(phase);
  if (phase === 'Failed') return degraded(status?.reason || phase);
  // A retained volume stays as it is until a user reclaims it.
  const isRetained = phase === 'Released' && spec?.persistentVolumeReclaimPolicy === 'Retain';
  return isRetained ? suspended(phase) : progressing(phase);
}

function claimOf({ spec }: Volume): string {
  return spec?.claimRef ? `${spec.claimRef.namespace ?? ''}/${spec.claimRef.name ?? ''}` : '';
}

export const persistentVolumes = defineKind<Volume>({
  columns: [
    { title: 'Capacity', type: 'quantity', read: ({ spec }) => spec?.capacity?.storage ?? '0' },
    { title: 'Access Modes', read: ({ spec }) => accessModes(spec?.accessModes) },
    { title: 'Reclaim Policy', read: ({ spec }) => spec?.persistentVolumeReclaimPolicy },
    STATUS,
    { title: 'Claim', unique: true, read: claimOf },
    ...CLASSES,
    { title: 'Reason', read: ({ status }) => status?.reason },
    AGE,
    VOLUME_MODE,
  ],
  health: volumeHealth,
});

function claimHealth(claim: Claim): Health {
  const phase = claim.status?.phase || 'Pending';
  if (phase === 'Lost') return degraded(phase);
  if (phase !== 'Bound') return progressing(phase);
  const holds = (type: string) => trueCondition(claim, type);
  const failure = ['ControllerResizeError', 'NodeResizeError', 'ModifyVolumeError'].find(holds);
  if (failure) return degraded(failure);
  const change = ['Resizing', 'FileSystemResizePending', 'ModifyingVolume'].find(holds);
  return change ? progressing(change) : healthy(phase);
}

/** The scheduler or the volume controller sets one of these when it asks for a volume. */
const PROVISIONING_ANNOTATIONS = [
  'volume.kubernetes.io/selected-node',
  'volume.kubernetes.io/storage-provisioner',
  'volume.beta.kubernetes.io/storage-provisioner',
];

/** The class of a pending claim for which no volume has been asked yet. Its binding mode says why. */
function awaitedClass(claim: Claim): string | null {
  const { metadata, spec, status } = claim;
  const isAsked =
    spec?.volumeName || PROVISIONING_ANNOTATIONS.some((key) => metadata?.annotations?.[key]);
  const isPending = (status?.phase || 'Pending') === 'Pending' && !metadata?.deletionTimestamp;
  return (isPending && !isAsked && classOf(claim)) || null;
}

export const persistentVolumeClaims = defineKind<Claim>({
  columns: [
    STATUS,
    { title: 'Volume', unique: true, read: ({ spec }) => spec?.volumeName },
    {
      title: 'Capacity',
      type: 'quantity',
      read: ({ spec, status }) => spec?.volumeName && (status?.capacity?.storage ?? '0'),
    },
    {
      title: 'Access Modes',
      read: ({ spec, status }) => spec?.volumeName && accessModes(status?.accessModes),
    },
    ...CLASSES,
    AGE,
    VOLUME_MODE,
  ],
  health: claimHealth,
  since: lastWriteTime,
  traits: { awaitedClass },
});

export const storageClasses = defineKind<Wire<V1StorageClass>>({
  columns: [
    { title: 'Provisioner', read: ({ provisioner }) => provisioner },
    { title: 'ReclaimPolicy', read: ({ reclaimPolicy }) => reclaimPolicy ?? 'Delete' },
    { title: 'VolumeBindingMode', read: (object) => object.volumeBindingMode ?? 'Immediate' },
    { title: 'AllowVolumeExpansion', read: (object) => `${object.allowVolumeExpansion ?? false}` },
    AGE,
  ],
});
