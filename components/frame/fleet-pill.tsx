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
import type { ConnectionStatus } from '@/components/data/stream-connection';
import { useFleet, useConnectionStatus } from '@/components/data/use-stream';
import { CauseList } from '@/components/fleet/cause-list';
import { isFaulty } from '@/components/fleet/cluster-state';
import { clustersHref } from '@/components/fleet/links';
import { unavailableShards, ShardList } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Popover, PopoverClose } from '@/components/ui/popover';
import { isCurrent } from '@/lib/api/coverage';
import type { FleetStatus } from '@/lib/api/features/fleet';

/** Shows how many clusters are live. A paused cluster counts as neither live nor failing. */
export function FleetPill(): ReactNode {
  const fleet = useFleet();
  const connection = useConnectionStatus();
  const [scope] = useScope();
  const [open, setOpen] = useState(false);
  useHotkeys({ status: () => setOpen(true) });
  const trigger = (
    <Button className="justify-center rounded-full! tabular-nums sm:min-w-28">
      <Summary fleet={fleet} connection={connection} />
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
      {connection.phase === 'open' && fleet ? (
        <Causes fleet={fleet} />
      ) : (
        <p className="p-3 text-muted">
          This page has no connection to Fleetglass, so the state of the clusters is not known.{' '}
          {connection.since && (
            <>
              Its data is from <Age time={connection.since} ago />.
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

function Summary({
  fleet,
  connection,
}: {
  fleet: FleetStatus | undefined;
  connection: ConnectionStatus;
}) {
  if (connection.phase !== 'open' && connection.phase !== 'connecting') {
    return (
      <>
        <Unplug className="text-warn" /> Not live
      </>
    );
  }
  if (connection.phase === 'connecting' || !fleet) {
    return (
      <>
        <LoaderCircle className="animate-spin text-muted" /> Connecting
      </>
    );
  }
  const unpaused = fleet.items.filter(({ state }) => state !== 'paused');
  const live = unpaused.filter(({ state }) => isCurrent(state)).length;
  const paused = fleet.items.length - unpaused.length;
  const shards = fleet.shards?.length ?? 0;
  const unavailable = unavailableShards(fleet.shards).length;

  let icon = <CircleCheck className="text-good" />;
  if (unpaused.length === 0) icon = <CircleMinus className="text-muted" />;
  if (live < unpaused.length) icon = <LoaderCircle className="animate-spin text-muted" />;
  if (fleet.warnings.length + unavailable > 0 || unpaused.some(({ state }) => isFaulty(state))) {
    const isAnyUsable = live > 0 || unpaused.some(({ state }) => state === 'syncing');
    icon = <TriangleAlert className={isAnyUsable ? 'text-warn' : 'text-bad'} />;
  }
  return (
    <>
      {icon}
      <span className="truncate max-sm:max-w-28">
        {live}/{unpaused.length} live{' '}
        {unavailable > 0 && `· ${shards - unavailable}/${shards} shards `}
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
      {unavailableShards(fleet.shards).length > 0 && (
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
