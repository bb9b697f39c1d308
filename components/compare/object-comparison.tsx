import { CircleDashed, EyeOff, Grid3x3 } from 'lucide-react';
import Link from 'next/link';
import { parseAsNativeArrayOf, parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { ScreenBar } from '@/components/ui/screen-bar';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { FleetObjectPicker } from './fleet-object-picker';
import { IgnoredFields } from './ignored-fields';
import { compareHref, type FleetObject, releasesHref } from './links';
import { PairView } from './pair-view';
import { VariantList } from './variant-list';

const TEXT = parseAsString.withDefault('');
const PARSERS = { left: TEXT, right: TEXT, ignore: parseAsNativeArrayOf(parseAsString) };

export function ObjectComparison({ object }: { object: FleetObject }): ReactNode {
  const [scope] = useScope();
  const [view, setView] = useQueryStates(PARSERS, { history: 'push' });
  const subscription = useTopic('compare', { ...object, ...view, cluster: scope.cluster });
  const latest = useLatest(subscription);
  const comparison = subscription.failure ? undefined : latest;
  const setIgnore = (paths: string[]) => void setView({ ignore: [...new Set(paths)] });

  function content() {
    if (!comparison) return <NoData noun="variants" cause={subscription.failure?.message} />;
    const { pair, unread, coverage } = comparison;
    if (!pair && coverage.clusters.some(({ state }) => state === 'syncing')) {
      return <Loading title="Loading the variants" />;
    }
    if (!pair) {
      const title = unread.length > 0 ? 'No cluster that can be read has it' : 'No cluster has it';
      return (
        <StateMessage icon={CircleDashed} title={title}>
          Check its name and namespace, and the clusters chosen above.
        </StateMessage>
      );
    }
    return (
      <div className="flex min-h-0 flex-1 @max-3xl:min-h-[56rem] @max-3xl:flex-col">
        <VariantList comparison={comparison} onChoose={(sides) => void setView(sides)} />
        <PairView
          object={object}
          comparison={comparison}
          pair={pair}
          ignored={view.ignore}
          onIgnore={(path) => setIgnore([...view.ignore, path])}
        />
      </div>
    );
  }

  return (
    <>
      <ScreenBar title="Compare">
        <FleetObjectPicker
          object={object}
          prompt="Compare any object"
          hrefOf={(chosen) => compareHref(scope, chosen)}
        />
        <span className="flex-1" />
        <IgnoredFields
          ignored={view.ignore}
          generated={comparison?.generated ?? []}
          onChange={setIgnore}
        />
        <Link href={releasesHref(scope)} prefetch={false} className={buttonClass('ghost')}>
          <Grid3x3 />
          Release grid
        </Link>
      </ScreenBar>
      {comparison?.valuesHidden && (
        <Notice icon={EyeOff}>
          A Secret&apos;s values are not read. Only its metadata, type and number of keys are
          compared, so copies of one variant may hold different values.
        </Notice>
      )}
      <LiveBody coverage={comparison?.coverage}>{content()}</LiveBody>
    </>
  );
}
