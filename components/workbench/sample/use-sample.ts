import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useRows } from '@/components/data/use-stream';
import {
  type LiveObject,
  type Target as PickedObject,
  useLiveObject,
} from '@/components/drawer/use-live-object';
import { useScope } from '@/components/fleet/use-scope';
import { usePickedObject } from '@/components/workbench/use-workbench-url';
import type { ClusterCoverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import { documentsIn, objectText, withDoubles } from './object-text';

type SampleSource = 'fleet' | 'pasted';

/** The object that scripts are tried on. */
export interface Sample {
  source: SampleSource;
  setSource: (source: SampleSource) => void;
  picked: PickedObject | null;
  pick: (object: PickedObject) => void;
  live: LiveObject;
  /** True while the search for a first object is still running. */
  isSeeking: boolean;
  /** The coverage of the search for a first object. */
  coverage: ClusterCoverage[];
  /** The object as YAML, or '' if there is none. */
  text: string;
  paste: (text: string) => void;
  value: unknown;
  /** The object as it is sent to the server. */
  input: Record<string, unknown> | string | undefined;
}

/** Uses the fleet's first object of these kinds until the user picks one. */
export function useSample(kinds: KindInfo[]): Sample {
  const [scope] = useScope();
  const [inUrl, setInUrl] = usePickedObject();
  const [source, setSource] = useState<SampleSource>('fleet');
  // It may hold secrets, so it goes neither into the URL nor into storage.
  const [pasted, paste] = useState('');

  const picked = kinds.some(({ id }) => id === inUrl?.kind) ? inUrl : null;
  const kind = picked ? undefined : kinds[0]?.id;
  const { value: window, failure } = useRows(kind ? { kind, ...scope, limit: 1 } : null);
  const first = window?.rows[0];
  const pickFirst = useEffectEvent(() => kind && first && setInUrl({ ...first, kind }));
  useEffect(() => void pickFirst(), [first]);

  const live = useLiveObject(picked);
  const real = useMemo(
    () => live.object && { value: withDoubles(live.object), text: objectText(live.object) },
    [live.object],
  );
  const pastedValue = useMemo(() => documentsIn(pasted)[0], [pasted]);
  const isSyncing = !window || window.coverage.clusters.some(({ state }) => state === 'syncing');

  return {
    source,
    picked,
    live,
    paste,
    isSeeking: kind !== undefined && !failure && (isSyncing || first !== undefined),
    coverage: window?.coverage.clusters ?? [],
    setSource(next) {
      if (next === 'pasted' && !pasted) paste(real?.text ?? '');
      setSource(next);
    },
    pick(object) {
      setInUrl(object);
      setSource('fleet');
    },
    ...(source === 'pasted'
      ? { text: pasted, value: pastedValue, input: pasted.trim() ? pasted : undefined }
      : { text: real?.text ?? '', value: real?.value, input: real?.value }),
  };
}
