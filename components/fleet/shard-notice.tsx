import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice, NoticeDetails } from '@/components/ui/notice';
import { type Coverage, describeShard, type ShardCoverage } from '@/lib/api/coverage';

export function unavailableShards(shards: ShardCoverage[] = []): ShardCoverage[] {
  return shards.filter(({ state }) => state !== 'live');
}

/** A sentence to add to an empty result. It is '' while every shard answers. */
export function shardCaveat({ shards = [] }: Pick<Coverage, 'shards'>): string {
  const unavailable = unavailableShards(shards).length;
  if (unavailable === 0) return '';
  return `Only ${shards.length - unavailable} of ${shards.length} shards answered. The rest may have some.`;
}

/** A suffix for the title of an empty result. It is '' while every shard answers. */
export function inAnsweringShards(coverage: Pick<Coverage, 'shards'>): string {
  return shardCaveat(coverage) && ' in the shards that answered';
}

/** Names the shards whose objects are missing from a view. */
export function ShardNotice({ shards = [] }: { shards: ShardCoverage[] | undefined }): ReactNode {
  const unavailable = unavailableShards(shards);
  const [first] = unavailable;
  if (!first) return null;
  const details = (
    <NoticeDetails label="Shards" text="Shards">
      <ShardList shards={shards} />
    </NoticeDetails>
  );
  const numbers = unavailable.map(({ shard }) => shard).join(', ');
  return (
    <Notice icon={Layers} tone="warn" edge="top" action={details}>
      <p className="line-clamp-2 sm:line-clamp-1">
        <strong className="font-semibold">This view is incomplete. </strong>
        {unavailable.length > 1
          ? `Shards ${numbers} of ${shards.length} are not answering, so their objects are left out.`
          : `Shard ${first.shard} of ${shards.length} is ${first.state}, so its objects are left out. `}
        {unavailable.length === 1 && <span className="text-muted">{first.message}</span>}
      </p>
    </Notice>
  );
}

export function ShardList({ shards }: { shards: ShardCoverage[] }): ReactNode {
  return (
    <ul tabIndex={0} aria-label="Shards" className="divide-y overflow-auto text-left text-ink">
      {unavailableShards(shards).map((one) => (
        <li key={one.shard} className="px-3 py-2 wrap-anywhere first-letter:uppercase">
          {describeShard(one, shards.length)}
        </li>
      ))}
    </ul>
  );
}
