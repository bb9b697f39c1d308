import * as z from 'zod';
import { MOST_SHARDS } from '@/lib/kube/share';
import { namespaceName, text, wholeNumber, type Definition } from './values';

const NOT_URLS = 'must be http or https URLs without a path, separated by commas';

function isOrigin(written: string): boolean {
  const url = URL.parse(written);
  return url !== null && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
}

/** How the fleet is divided among replicas. */
export const SHARD_DEFINITIONS = {
  shard: {
    form: 'value',
    argument: 'number',
    help: "this replica's shard, counted from 0 (default: 0)",
    schema: wholeNumber(0, MOST_SHARDS - 1).default(0),
  },
  totalShards: {
    form: 'value',
    argument: 'number',
    help: 'how many shards there are (default: 1)',
    schema: wholeNumber(1, MOST_SHARDS).default(1),
  },
  peers: {
    form: 'list',
    argument: 'urls',
    help: 'every replica in shard order, this one included, separated by commas',
    schema: z
      .array(text, { error: NOT_URLS })
      .transform((lists) => lists.flatMap((list) => list.split(',')).map((one) => one.trim()))
      .pipe(z.array(z.string().refine(isOrigin, NOT_URLS)))
      .default([]),
  },
  peerPort: {
    form: 'value',
    argument: 'number',
    help: 'a port for the other replicas alone, which are then not answered on --port',
    schema: wholeNumber(1, 65_535).optional(),
  },
  shardBy: {
    form: 'value',
    argument: 'uid|cluster',
    help: 'whether single objects or whole clusters are divided (default: uid)',
    schema: z.enum(['uid', 'cluster'], { error: 'must be uid or cluster' }).default('uid'),
  },
  pod: {
    form: 'value',
    argument: 'name',
    help: "take shard, total and peers from this pod's StatefulSet",
    schema: text.regex(/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/, "is not a pod's name").optional(),
  },
  podNamespace: {
    form: 'value',
    argument: 'name',
    help: "that pod's namespace",
    schema: namespaceName.optional(),
  },
  podContext: {
    form: 'value',
    argument: 'context',
    help: "that pod's cluster (default: the one that this runs in, else the context that has it)",
    schema: text.optional(),
  },
} satisfies Record<string, Definition>;

/** Whether there are other replicas, or may come to be. */
export function hasPeers({ totalShards, pod }: { totalShards: number; pod?: string }): boolean {
  return totalShards > 1 || pod !== undefined;
}
