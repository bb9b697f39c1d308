import {
  ArrowRight,
  CircleCheck,
  CircleMinus,
  LoaderCircle,
  TriangleAlert,
  Unplug,
} from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { LinkStatus } from '@/components/data/stream-connection';
import { useFleet, useLinkStatus } from '@/components/data/use-stream';
import { CauseList } from '@/components/fleet/cause-list';
import { isTrouble } from '@/components/fleet/cluster-state';
import { clustersHref } from '@/components/fleet/links';
import { lapsedShards, ShardList } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Popover, PopoverClose } from '@/components/ui/popover';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { isCurrent } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';

/** Shows how many clusters are live. A paused cluster counts as neither live nor failing. */
export function FleetPill(): ReactNode {
  const fleet = useFleet();
  const link = useLinkStatus();
  const [scope] = useScope();
  const [open, setOpen] = useState(false);
  useHotkeys({ status: () => setOpen(true) });
  const trigger = (
    <Button className="justify-center rounded-full! tabular-nums sm:min-w-28">
      <Summary fleet={fleet} link={link} />
    </Button>
  );
  return (
    <Popover
      label="Fleet status"
      trigger={trigger}
      state={{ open, onOpenChange: setOpen }}
      align="end"
      className="w-[28rem]"
    >
      {link.phase === 'open' && fleet ? (
        <Causes fleet={fleet} />
      ) : (
        <p className="p-3 text-muted">
          This page has no connection to Fleetglass, so the state of the clusters is not known.{' '}
          {link.since && (
            <>
              Its data is from <Age time={link.since} ago />.
            </>
          )}
        </p>
      )}
      <PopoverClose asChild>
        <Link
          href={clustersHref(scope)}
          prefetch={false}
          className="flex h-8 shrink-0 items-center justify-between border-t px-3 text-muted hover:bg-hover hover:text-ink"
        >
          Manage clusters
          <ArrowRight />
        </Link>
      </PopoverClose>
    </Popover>
  );
}

function Summary({ fleet, link }: { fleet: FleetStatus | undefined; link: LinkStatus }) {
  if (link.phase !== 'open' && link.phase !== 'connecting') {
    return (
      <>
        <Unplug className="text-warn" /> Not live
      </>
    );
  }
  if (link.phase === 'connecting' || !fleet) {
    return (
      <>
        <LoaderCircle className="animate-spin text-muted" /> Connecting
      </>
    );
  }
  const followed = fleet.items.filter(({ state }) => state !== 'paused');
  const live = followed.filter(({ state }) => isCurrent(state)).length;
  const paused = fleet.items.length - followed.length;
  const shards = fleet.shards?.length ?? 0;
  const lapsed = lapsedShards(fleet.shards).length;

  let icon = <CircleCheck className="text-good" />;
  if (followed.length === 0) icon = <CircleMinus className="text-muted" />;
  if (live < followed.length) icon = <LoaderCircle className="animate-spin text-muted" />;
  if (fleet.warnings.length + lapsed > 0 || followed.some(({ state }) => isTrouble(state))) {
    const hasHope = live > 0 || followed.some(({ state }) => state === 'syncing');
    icon = <TriangleAlert className={hasHope ? 'text-warn' : 'text-bad'} />;
  }
  return (
    <>
      {icon}
      <span className="truncate max-sm:max-w-28">
        {live}/{followed.length} live {lapsed > 0 && `· ${shards - lapsed}/${shards} shards `}
        {paused > 0 && <span className="font-normal text-muted">· {paused} paused</span>}
      </span>
    </>
  );
}

function Causes({ fleet }: { fleet: FleetStatus }) {
  const others = fleet.items.filter(({ state }) => state !== 'live');
  return (
    <>
      {fleet.warnings.length > 0 && (
        <p className="border-b bg-warn-soft px-3 py-2">
          The Clusters page has {countOf(fleet.warnings.length, 'warning')} about the fleet.
        </p>
      )}
      {lapsedShards(fleet.shards).length > 0 && (
        <div className="shrink-0 border-b bg-warn-soft">
          <ShardList shards={fleet.shards!} />
        </div>
      )}
      {others.length > 0 ? (
        <CauseList clusters={others} />
      ) : (
        <p className="p-3 text-muted">
          {fleet.items.length > 0
            ? 'Every cluster is live. Changes appear as they happen.'
            : 'There are no clusters.'}
        </p>
      )}
    </>
  );
}
