import { type CachedObject, type PageOptions } from './cache';
import type { KubeRequest } from '@/lib/gateway/request';
import { jsonAnswer, type Answer } from '@/lib/gateway/wire/answer';
import { type Form } from '@/lib/gateway/wire/presenter';
import { readOptionsOf } from '@/lib/gateway/wire/read-options';
import { formatVersion } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { chunksOf } from './chunks';
import { Copier } from './copier';
import { presenterOf, openRead } from './selection';

/** kubectl asks for five pages a second at most, which at its default size is 40 s for 100,000 pods. */
const KUBECTL_CHUNK = 500;
const KUBECTL_PAGE = 20_000;

const COMMA = Buffer.from(',');

/** Answers with one page of a list, or with all of it. */
export async function list(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  const options = readOptionsOf(request.query, false);
  const read = await openRead(request, route, 'list');
  const presenter = presenterOf(request, read);
  const copier = new Copier(request, read, presenter.form);
  const rows = rowsWanted(request, presenter.form);
  const limit = rows === 'only' && options.limit === KUBECTL_CHUNK ? KUBECTL_PAGE : options.limit;
  const page = await request.cache.page(read, { ...options, limit, rows }, request.signal);
  const { position, rest, completeness } = page;
  completeness.refuseUnlisted();
  if (page.size === 0) completeness.refuseEmptiness();

  const head = presenter.listHead({
    resourceVersion: formatVersion(position),
    continue: rest?.token,
    remainingItemCount: options.labelSelector || options.fieldSelector ? undefined : rest?.size,
  });
  let count = 0;
  const listed = (item: Buffer): Buffer[] => (count++ === 0 ? [item] : [COMMA, item]);
  const brief = ({ row, cluster }: CachedObject): Buffer[] | undefined =>
    row && listed(Buffer.from(presenter.briefItem(row, cluster, copier.projectionOf(cluster))));
  const chunks = chunksOf(
    page,
    copier,
    (copy) => listed(presenter.item(copy)),
    rows === 'only' ? brief : undefined,
  );
  // An error can be sent as a Status only before the answer has begun.
  const first = await chunks.next();

  async function* body(): AsyncGenerator<Buffer | string> {
    yield head;
    if (!first.done) yield first.value;
    yield* chunks;
    yield ']}\n';
  }
  return jsonAnswer(body(), completeness.warnings());
}

/**
 * Of the metadata in a Table, `kubectl get` prints only the namespace and the labels, which a row
 * has. It would take five times as long to decode the rest, most of which is managedFields.
 */
function rowsWanted({ header, query }: KubeRequest, form: Form): PageOptions['rows'] {
  if (form.as !== 'Table') return undefined;
  return header('kubectl-command') === 'kubectl get' && !query.has('includeObject')
    ? 'only'
    : 'also';
}
