import { Box } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { MissingObject, ObjectNotices } from '@/components/drawer/object-notices';
import { YamlEditor, YamlView } from '@/components/editor/lazy';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { Button } from '@/components/ui/button';
import { Segments } from '@/components/ui/inputs/segments';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { KindInfo } from '@/lib/api/features/fleet';
import { ObjectPicker } from './object-picker';
import type { Sample } from './use-sample';

const SOURCES = { fleet: 'Fleet', pasted: 'Pasted' };

export function SamplePane({ kinds, sample }: { kinds: KindInfo[]; sample: Sample }): ReactNode {
  const { source, setSource, picked, live, text } = sample;

  function content() {
    if (source === 'pasted')
      return <YamlEditor label="Pasted object" text={text} onChange={sample.paste} />;
    if (live.object) {
      return (
        <>
          <ObjectNotices live={live} />
          <YamlView text={text} />
        </>
      );
    }
    if (picked) return <MissingObject live={live} />;
    if (sample.isSeeking) return <Loading title="Looking for an object" />;
    const paste = <Button onClick={() => setSource('pasted')}>Paste an object</Button>;
    return (
      <StateMessage icon={Box} title="No object to try" actions={paste}>
        {kinds.length > 0
          ? 'No object of this kind is cached from the clusters in scope.'
          : 'Choose a target that the fleet serves, and one of its objects appears here.'}
      </StateMessage>
    );
  }

  return (
    <section aria-label="Object" className="flex min-h-0 flex-3 flex-col">
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-2">
        <Segments
          label="Where the object is from"
          titles={SOURCES}
          value={source}
          onChange={setSource}
        />
        {source === 'fleet' ? (
          <ObjectPicker kinds={kinds} picked={picked} onPick={sample.pick} />
        ) : (
          <p className="truncate text-muted">Edits here reach no cluster.</p>
        )}
      </div>
      <Suspense fallback={<Loading title="Loading" />}>{content()}</Suspense>
      {source === 'fleet' && <UncachedNotice clusters={sample.coverage} />}
    </section>
  );
}
