import { useQuery } from '@tanstack/react-query';
import { Bookmark, Folder, Network, Pin, Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { getJson, urlOf } from '@/components/data/http';
import { useFleet } from '@/components/data/use-stream';
import { notLiveClusters } from '@/components/fleet/coverage';
import { kindNames, kindTitle, useKinds } from '@/components/fleet/kinds';
import { kindHref, objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { kindIcon } from '@/components/frame/kind-icon';
import { ADMIN_PAGES, FLEET_PAGES, usePages } from '@/components/frame/pages';
import { useCurrentKind } from '@/components/frame/use-current-kind';
import { usePinnedKinds } from '@/components/frame/use-pinned-kinds';
import { useDebounced } from '@/components/hooks/use-debounced';
import { formatCount } from '@/components/ui/format';
import { useSavedViews, viewHref } from '@/components/views/use-saved-views';
import type { SearchAnswer } from '@/lib/api/features/search';
import { usePageCommands, type PaletteCommand } from './page-commands';

function useKindCommands(): PaletteCommand[] {
  const router = useRouter();
  const [scope] = useScope();
  const [pins] = usePinnedKinds();
  const place = (id: string) => (pins.includes(id) ? pins.indexOf(id) : pins.length);
  return useKinds()
    .toSorted((one, other) => place(one.id) - place(other.id))
    .map((kind) => ({
      id: `kind:${kind.id}`,
      title: kindTitle(kind),
      icon: kindIcon(kind.id),
      detail: [...kind.shortNames, kind.group].filter(Boolean).join(' · '),
      names: kindNames(kind),
      run: () => router.push(kindHref(kind.id, scope)),
    }));
}

function useScopeCommands(): PaletteCommand[] {
  const [scope, setScope] = useScope();
  const commands: PaletteCommand[] = (useFleet()?.items ?? []).map(({ name, state }) => ({
    id: `cluster:${name}`,
    title: name,
    cluster: name,
    detail: state === 'live' ? '' : state,
    run: () => setScope({ cluster: [name] }),
  }));
  if (scope.namespace.length > 0) {
    const run = () => setScope({ namespace: [] });
    commands.unshift({ id: 'all-namespaces', title: 'All namespaces', icon: Folder, run });
  }
  if (scope.cluster.length > 0) {
    const run = () => setScope({ cluster: [] });
    commands.unshift({ id: 'all-clusters', title: 'All clusters', icon: Network, run });
  }
  return commands;
}

/** Everything that the palette offers for this text, best first. */
export function usePaletteGroups(search: string): Group<PaletteCommand>[] {
  const router = useRouter();
  const [scope] = useScope();
  const [pins, togglePin] = usePinnedKinds();
  const current = useCurrentKind();
  const currentTitle = current ? kindTitle(current) : 'Pods';

  const actions = usePageCommands();
  const pin = current && {
    id: 'pin',
    title: `${pins.includes(current.id) ? 'Unpin' : 'Pin'} ${currentTitle}`,
    icon: Pin,
    run: () => togglePin(current.id),
  };
  const pages = usePages([...FLEET_PAGES, ...ADMIN_PAGES]).map(({ path, stroke, ...page }) => ({
    ...page,
    id: path,
    shortcut: stroke,
    run: () => router.push(urlOf(path, { ...scope })),
  }));
  const views = useSavedViews().map(({ name, path, owner }) => ({
    id: JSON.stringify(['view', owner, name]),
    detail: owner && `shared by ${owner}`,
    title: name,
    icon: Bookmark,
    run: () => router.push(viewHref(path)),
  }));
  const groups = rankGroups<PaletteCommand>(
    [
      { heading: 'Pages', items: pages },
      { heading: 'Saved views', items: views },
      { heading: 'Resources', items: useKindCommands() },
      { heading: 'Actions', items: pin ? [...actions, pin] : actions },
      { heading: 'Scope to', items: useScopeCommands() },
    ],
    search,
  );

  const text = search.trim();
  const { commands: objects, answer } = useObjectCommands(text);
  if (!text) return groups;
  const everywhere = {
    id: 'search-all',
    title: `Search everything for “${text}”`,
    icon: Search,
    detail:
      answer &&
      `${formatCount(answer.total)} found${answer.coverage.complete ? '' : ', incomplete'}`,
    run: () => router.push(urlOf('/search', { ...scope, q: text })),
  };
  const searchCommand = {
    id: 'search',
    title: `Search ${currentTitle} for “${text}”`,
    icon: Search,
    run: () => router.push(kindHref(current?.id ?? 'pods', scope, text)),
  };
  // On a table, Enter filters that table.
  const searches: PaletteCommand[] = current
    ? [searchCommand, everywhere]
    : [everywhere, searchCommand];
  const isScoped = scope.cluster.length + scope.namespace.length > 0;
  if (isScoped && answer?.total === 0) {
    searches.push({
      id: 'search-fleet',
      title: `Search the whole fleet for “${text}”`,
      icon: Network,
      detail: 'Nothing matches in this scope',
      run: () => router.push(urlOf('/search', { q: text })),
    });
  }
  // Objects come last, so that their late arrival moves nothing under the cursor.
  const found = objects.length > 0 ? [{ heading: 'Objects', items: objects }] : [];
  return [...groups, { heading: 'Search', items: searches }, ...found];
}

interface Named {
  title: string;
  names?: string[];
}

interface Group<Item> {
  heading: string;
  items: Item[];
}

const ITEMS_IN_A_GROUP = 12;

function scoreOf({ title, names = [] }: Named, search: string): number {
  const all = [title.toLowerCase(), ...names];
  if (all.includes(search)) return 3;
  if (all.some((name) => name.startsWith(search))) return 2;
  return search.split(/\s+/).every((word) => all.some((name) => name.includes(word))) ? 1 : 0;
}

/**
 * Ranks exact matches above prefixes, and those above substrings. Ties keep their order, and empty
 * groups are dropped.
 */
function rankGroups<Item extends Named>(groups: Group<Item>[], text: string): Group<Item>[] {
  const search = text.trim().toLowerCase();
  const best = (scored: { score: number }[]) => scored[0]?.score ?? 0;
  return groups
    .map(({ heading, items }) => ({
      heading,
      scored: items
        .map((item) => ({ item, score: search ? scoreOf(item, search) : 1 }))
        .filter(({ score }) => score > 0)
        .sort((one, other) => other.score - one.score)
        .slice(0, ITEMS_IN_A_GROUP),
    }))
    .filter(({ scored }) => scored.length > 0)
    .sort((one, other) => best(other.scored) - best(one.scored))
    .map(({ heading, scored }) => ({ heading, items: scored.map(({ item }) => item) }));
}

const TYPING_PAUSE_MS = 80;
const SHOWN = 8;

/**
 * The best matches for the text among all cached objects. Results for earlier text are not
 * returned.
 */
function useObjectCommands(text: string): {
  commands: PaletteCommand[];
  answer?: SearchAnswer;
} {
  const router = useRouter();
  const [scope] = useScope();
  const kinds = useKinds();
  const q = useDebounced(text, TYPING_PAUSE_MS);
  // A subscription would reopen the tab's stream at every keystroke.
  const url = urlOf('/api/search', { ...scope, q, limit: SHOWN });
  const { data } = useQuery({
    queryKey: ['search', url],
    queryFn: ({ signal }) => getJson<SearchAnswer>(url, signal),
    enabled: q.length > 1,
    gcTime: 0,
  });
  const answer = q === text ? data : undefined;
  const notLive = answer && notLiveClusters(answer.coverage);
  const commands = (answer?.items ?? []).map((item): PaletteCommand => {
    const { cluster, kind, namespace, name, matches } = item;
    const found = matches.find(({ field }) => field !== 'name')?.value;
    const kindName = kinds.find(({ id }) => id === kind)?.kind ?? kind;
    return {
      id: JSON.stringify([cluster, kind, namespace, name]),
      title: name,
      cluster,
      staleness: notLive?.get(cluster),
      health: item.health?.status,
      detail: [found, kindName, namespace, cluster].filter(Boolean).join(' · '),
      run: () => router.push(objectHref(kind, item, scope)),
    };
  });
  return { commands, answer };
}
