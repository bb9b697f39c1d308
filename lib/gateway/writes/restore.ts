import { CLUSTER_ANNOTATION, withIdentity, type Identity } from '@/lib/gateway/wire/identity';
import { membersOf, withFields } from '@/lib/gateway/wire/json-members';
import { parseVersion } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { isRecord, textAt } from '@/lib/kube/object';
import { readManifests } from '@/lib/yaml/manifests';
import { restoreProtobuf } from './protobuf';

export interface Destination {
  cluster: string;
  /** The gateway chose the cluster, by where the name is found. */
  isInferred: boolean;
}

/**
 * A write's body as its cluster must get it: with the cluster's own version, and without the
 * annotation. A body that makes no sense is passed on as it is, for the cluster to refuse.
 */
export function restoreBody(body: Buffer, contentType: string, to: Destination): Buffer {
  const restore = ({ resourceVersion, cluster, applied }: Identity): Identity => {
    if (to.isInferred && cluster !== undefined && cluster !== to.cluster) {
      throw new StatusError(
        409,
        `it was read from "${cluster}", but is now only in "${to.cluster}"`,
      );
    }
    return {
      cluster: undefined,
      applied: applied?.includes(CLUSTER_ANNOTATION)
        ? restoreBody(Buffer.from(applied), '', { ...to, isInferred: false }).toString()
        : undefined,
      resourceVersion: resourceVersion && upstreamVersion(resourceVersion),
    };
  };
  if (contentType.includes('protobuf')) return restoreProtobuf(body, restore);

  const value = parseOrNot(() => JSON.parse(body.toString()));
  if (Array.isArray(value)) return restorePatch(body, value);
  if (isRecord(value)) {
    const version = textAt(value, 'preconditions', 'resourceVersion');
    if (!version) return withIdentity(body, restore);
    const preconditions = {
      ...(value.preconditions as object),
      resourceVersion: upstreamVersion(version),
    };
    return Buffer.concat(withFields(body, 0, membersOf(body, 0), { preconditions }));
  }
  // YAML goes as it was written, unless it is a copy that came from here.
  const isCopy = contentType.includes('yaml') && body.includes(CLUSTER_ANNOTATION);
  const manifest = isCopy && parseOrNot(() => readManifests(body.toString())[0]?.value);
  return manifest ? withIdentity(Buffer.from(JSON.stringify(manifest)), restore) : body;
}

/**
 * The cluster's version within one of ours. A version that the cluster gave out is returned as it
 * is.
 */
function upstreamVersion(version: string): string {
  const position = parseVersion(version);
  if (!position) return version;
  if (position.upstream) return position.upstream;
  throw new StatusError(409, `the resource version ${version} is a list's, and not this object's`);
}

/** The annotation as a field of any object, with the comma on one side of it. */
const PAIR = `"${CLUSTER_ANNOTATION.replaceAll('.', '\\.')}"\\s*:\\s*"(?:[^"\\\\]|\\\\.)*"`;
const ANNOTATION_FIELD = new RegExp(`,\\s*${PAIR}|(\\{)\\s*${PAIR}\\s*,?`, 'g');

/**
 * A JSON patch tests or sets the version by its path, and may set all annotations from a copy, as
 * `kubectl rollout undo` does. The rest of its text stays as it is.
 */
function restorePatch(body: Buffer, operations: unknown[]): Buffer {
  const ofVersions = operations.filter(
    (one) => textAt(one, 'path') === '/metadata/resourceVersion',
  );
  const versions = new Set(ofVersions.map((one) => textAt(one, 'value')));
  const text = body
    .toString()
    .replace(ANNOTATION_FIELD, '$1')
    .replace(/"([\w.]+)"/g, (quoted, word) =>
      versions.has(word) ? `"${upstreamVersion(word)}"` : quoted,
    );
  return Buffer.from(text);
}

function parseOrNot(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
