import type { KubeRequest } from '@/lib/gateway/request';
import { jsonAnswer, type Answer } from '@/lib/gateway/wire/answer';
import { readOptionsOf } from '@/lib/gateway/wire/read-options';
import { formatVersion } from '@/lib/gateway/wire/resource-version';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { chunksOf } from './chunks';
import { Copier } from './copier';
import { presenterOf, openRead } from './selection';

const COMMA = Buffer.from(',');

/** Answers with one page of a list, or with all of it. */
export async function list(request: KubeRequest, route: ResourceRoute): Promise<Answer> {
  const options = readOptionsOf(request.query, false);
  const read = await openRead(request, route, 'list');
  const presenter = presenterOf(request, read);
  const copier = new Copier(request, read, presenter.form);
  const page = await request.cache.page(read, options, request.signal);
  const { position, rest, completeness } = page;
  completeness.refuseUnlisted();
  if (page.size === 0) completeness.refuseEmptiness();

  const head = presenter.listHead({
    resourceVersion: formatVersion(position),
    continue: rest?.token,
    remainingItemCount: options.labelSelector || options.fieldSelector ? undefined : rest?.size,
  });
  let count = 0;
  const chunks = chunksOf(page, copier, (copy) =>
    count++ === 0 ? [presenter.item(copy)] : [COMMA, presenter.item(copy)],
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
