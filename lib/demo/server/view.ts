import { apiVersionOf } from '@/lib/kube/reference';
import type { Collection, Entry } from './collection';
import type { Exchange } from './exchange';
import { metadataText, withType } from './json-text';
import type { ResourcePath } from './route';
import type { StoredKind } from './store';

/** A collection as one request sees it: at one API version, as full objects or as metadata only. */
export interface View extends ResourcePath {
  group: string;
  collection: Collection;
  apiVersion: string;
  kind: string;
  object(entry: Entry): string;
  listItem(entry: Entry): string;
}

export function viewOf(exchange: Exchange, path: ResourcePath, stored: StoredKind): View {
  const { group, kind, custom } = stored.kind;
  const common = { ...path, group, collection: stored.collection };
  if (exchange.accepts('as=PartialObjectMetadata')) {
    const type = { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata' };
    const object = ({ body }: Entry) =>
      withType(`{"metadata":${metadataText(body)}}`, type.apiVersion, type.kind);
    return { ...common, ...type, object, listItem: object };
  }
  const apiVersion = apiVersionOf({ group, version: path.version });
  const object = ({ raw, body }: Entry) =>
    raw?.apiVersion === apiVersion ? raw.text : withType(body, apiVersion, kind);
  return { ...common, apiVersion, kind, object, listItem: custom ? object : ({ body }) => body };
}
