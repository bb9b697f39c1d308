import type { V1ConfigMap, V1Secret } from '@kubernetes/client-node';
import { AGE, defineKind, type Wire } from '@/lib/kinds/define';
import { countKeys } from './format';

export const configMaps = defineKind<Wire<V1ConfigMap>>({
  columns: [
    {
      title: 'Data',
      type: 'number',
      read: ({ data, binaryData }) => countKeys(data) + countKeys(binaryData),
    },
    AGE,
  ],
});

/** A Secret arrives complete, with `keyCount` in place of its values, or as metadata alone. */
type Secret = Wire<V1Secret> & { keyCount?: number };

/** A complete Secret always has a type, but has no `data` when it is empty. */
function keyCountOf({ keyCount, data, type }: Secret): number | undefined {
  return keyCount ?? (data || type ? countKeys(data) : undefined);
}

export const secrets = defineKind<Secret>({
  columns: [
    { title: 'Type', read: ({ type }) => type },
    { title: 'Data', type: 'number', read: keyCountOf },
    AGE,
  ],
  fields: { type: ({ type }) => type },
});
