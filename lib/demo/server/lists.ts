import { MINUTE } from '@/lib/demo/time';
import { textAt, type ObjectMeta } from '@/lib/kube/object';
import { matchesLabels, parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import type { Entry } from './collection';
import type { Exchange } from './exchange';
import { metadataText } from './json-text';
import { refuseFutureVersion, requestedVersion, StatusError } from './status';
import type { View } from './view';

/** How often a real server compacts, which is what ends a continue token. */
const TOKEN_LIFETIME = 5 * MINUTE;
const OPEN_LISTINGS_LIMIT = 256;

interface Listing {
  id: number;
  entries: readonly Entry[];
  version: number;
  startedAt: number;
}

function validate(query: URLSearchParams, requested: number | undefined): void {
  const match = query.get('resourceVersionMatch');
  if (query.has('sendInitialEvents')) {
    throw new StatusError(422, 'sendInitialEvents is forbidden for list');
  }
  if (match && (requested === undefined || query.get('continue'))) {
    throw new StatusError(422, 'resourceVersionMatch needs a resourceVersion and no continue');
  }
  if (match === 'Exact' && requested === 0) {
    throw new StatusError(422, 'resourceVersionMatch "Exact" is forbidden for resourceVersion "0"');
  }
  if (requested && query.get('continue')) {
    throw new StatusError(400, 'specifying resource version is not allowed when using continue');
  }
}

function selected(entries: readonly Entry[], selector: string | null): readonly Entry[] {
  if (!selector) return entries;
  const requirements = parseLabelSelector(selector);
  return entries.filter(({ body }) => {
    const { labels = {} } = JSON.parse(metadataText(body)) as ObjectMeta;
    return matchesLabels(requirements, labels);
  });
}

function onNode(entries: readonly Entry[], selector: string | null): readonly Entry[] {
  if (!selector) return entries;
  const node = /^spec\.nodeName=([\w.-]+)$/.exec(selector)?.[1];
  if (!node)
    throw new StatusError(400, 'a simulated cluster selects by no field but spec.nodeName');
  return entries.filter(
    ({ body }) => body.includes(node) && textAt(JSON.parse(body), 'spec', 'nodeName') === node,
  );
}

/** Paged lists. All pages of one list share a snapshot, and a page costs only its own length. */
export class Lists {
  /** The least recently used comes first. */
  private readonly open = new Map<number, Listing>();
  private nextId = 1;

  send(exchange: Exchange, view: View, current: number): void {
    const { query } = exchange;
    const requested = requestedVersion(query);
    validate(query, requested);
    refuseFutureVersion(requested, current);
    this.dropOld();

    const token = query.get('continue');
    const [listing, start] = token ? this.resume(token) : [this.begin(view, query, current), 0];
    // A real server answers version 0 from its watch cache, which ignores the limit.
    const limit = requested === 0 && !token ? 0 : Number(query.get('limit'));
    const end = limit > 0 ? start + limit : Infinity;
    const remaining = listing.entries.length - end;
    if (remaining > 0) {
      this.open.delete(listing.id);
      this.open.set(listing.id, listing);
    }

    const metadata = {
      resourceVersion: String(listing.version),
      ...(remaining > 0 && {
        continue: Buffer.from(`${listing.id}:${end}`).toString('base64url'),
        remainingItemCount: remaining,
      }),
    };
    const head = { kind: `${view.kind}List`, apiVersion: view.apiVersion, metadata };
    const items = listing.entries.slice(start, end).map(view.listItem).join(',');
    exchange.send(200, `${JSON.stringify(head).slice(0, -1)},"items":[${items}]}\n`);
  }

  expireTokens(): void {
    this.open.clear();
  }

  private begin(view: View, query: URLSearchParams, version: number): Listing {
    const labelled = selected(view.collection.list(view.namespace), query.get('labelSelector'));
    const entries = onNode(labelled, query.get('fieldSelector'));
    return { id: this.nextId++, entries, version, startedAt: Date.now() };
  }

  private resume(token: string): [Listing, number] {
    const parts = /^(\d+):(\d+)$/.exec(Buffer.from(token, 'base64url').toString());
    if (!parts) throw new StatusError(400, 'invalid continue token');
    const listing = this.open.get(Number(parts[1]));
    if (!listing) throw new StatusError(410, 'The provided continue parameter is too old.');
    return [listing, Number(parts[2])];
  }

  private dropOld(): void {
    for (const { id, startedAt } of this.open.values()) {
      const expired = Date.now() - startedAt > TOKEN_LIFETIME;
      if (expired || this.open.size > OPEN_LISTINGS_LIMIT) this.open.delete(id);
    }
  }
}
