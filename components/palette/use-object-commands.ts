import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { getJson, urlOf } from '@/components/data/http';
import { notLiveClusters } from '@/components/fleet/lapses';
import { objectHref } from '@/components/fleet/links';
import { useKinds } from '@/components/fleet/use-kinds';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/ui/use-debounced';
import type { SearchAnswer } from '@/lib/api/features/search';
import type { PaletteCommand } from './page-commands';

const TYPING_PAUSE_MS = 80;
const SHOWN = 8;

/**
 * The best matches for the text among all cached objects. Results for earlier text are not
 * returned.
 */
export function useObjectCommands(text: string): {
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
