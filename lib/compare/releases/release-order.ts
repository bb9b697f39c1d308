import type { Release, ReleaseRow } from '@/lib/api/features/releases';
import { compareText } from '@/lib/kube/text';
import {
  compareImageVersions,
  parseImage,
  shortVersion,
  type Image,
} from '@/lib/kube/values/image';

/** The images of one pod template. Sets with equal keys are the same release. */
export interface ImageSet {
  key: string;
  images: string[];
  parsed: Image[];
}

export function imageSetOf(images: string[]): ImageSet {
  const parsed = images.map(parseImage);
  const names = parsed.map(({ repository, version }) => `${repository}:${version}`);
  return { key: names.sort().join(' '), images, parsed };
}

/**
 * True if some image that both have is later in `one`, and none is earlier or cannot be ordered.
 */
function isLater(one: ImageSet, other: ImageSet): boolean {
  const orders = one.parsed.flatMap(({ repository, version }) => {
    const twins = other.parsed.filter((image) => image.repository === repository);
    if (twins.length === 0 || twins.some((twin) => twin.version === version)) return [];
    return [compareImageVersions(version, twins[0]!.version) ?? -1];
  });
  return orders.length > 0 && orders.every((order) => order > 0);
}

/** The distinct releases among one workload's copies. The first is the one to be measured against. */
export function orderReleases(
  copies: { set: ImageSet; count: number }[],
): Pick<ReleaseRow, 'basis'> & { sets: ImageSet[] } {
  const counted = new Map<string, { set: ImageSet; count: number }>();
  for (const { set, count } of copies) {
    if (!counted.has(set.key)) counted.set(set.key, { set, count: 0 });
    counted.get(set.key)!.count += count;
  }
  const sets = [...counted.values()]
    .sort((a, b) => b.count - a.count || compareText(a.set.key, b.set.key))
    .map(({ set }) => set);
  const newest = sets.reduce((best, set) => (isLater(set, best) ? set : best));
  const others = sets.filter((set) => set !== newest);
  // A release that differs only in a sidecar is neither earlier nor later, so it is ignored here.
  const isNewest = others.some((set) => isLater(newest, set));
  if (isNewest) return { basis: 'newest', sets: [newest, ...others] };
  const [most, next] = sets.map(({ key }) => counted.get(key)!.count);
  return { basis: most === next ? 'tied' : 'commonest', sets };
}

export function describeReleases(sets: ImageSet[]): Release[] {
  const has = ({ parsed }: ImageSet, { repository, version }: Image): boolean =>
    parsed.some((one) => one.repository === repository && one.version === version);
  return sets.map(({ images, parsed }) => {
    const telling = parsed.filter((image) => !sets.every((set) => has(set, image)));
    const shown = telling.length > 0 ? telling : parsed.slice(0, 1);
    return { images, label: [...new Set(shown.map(shortVersion))].join(', ') };
  });
}
