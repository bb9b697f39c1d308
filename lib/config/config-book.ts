import { ApiError, messageOf, type ErrorCode } from '@/lib/api/errors';
import type { RevisionList } from '@/lib/api/features/interpreters';
import { didYouMean } from '@/lib/api/suggest';
import { type ChangeSignal, waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import type { Status } from '@/lib/clusters/status';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import { isPathSegment } from '@/lib/kube/reference';
import { readManifests, STRICT } from '@/lib/yaml/manifests';
import { type YamlDocument, YamlLimitError } from '@/lib/yaml/reader';
import { notFound, type ConfigStore } from './config-store';
import { withLine, type ConfigProblem } from './shape';

/** A write is answered once it has come back through the watch, or after this long. */
const READ_YOUR_WRITES_MS = 3000;

/** What differs from one kind of configuration to another. */
export interface ConfigKind {
  kind: string;
  noun: string;
  plural: string;
  /** The error code for an object that `problemOf` refuses. */
  code: ErrorCode;
  problemOf(object: unknown): ConfigProblem | undefined;
  /** Added to the error for a text with several objects. */
  bulkAdvice?: string;
}

interface Entries {
  entries: ReadonlyMap<string, { object: KubeObject }>;
}

type EntryOf<Snapshot extends Entries> = NonNullable<ReturnType<Snapshot['entries']['get']>>;

/** The objects of a store, as they have last been read from it. */
interface Mirrored<Snapshot> {
  /** Undefined until the first list has completed. */
  readonly snapshot?: Snapshot;
  readonly status: Status;
  readonly changes: ChangeSignal;
}

/** Reads and writes one kind of configuration by name. */
export class ConfigBook<Snapshot extends Entries> {
  constructor(
    private readonly kind: ConfigKind,
    readonly store: ConfigStore,
    private readonly mirrored: Mirrored<Snapshot>,
    private readonly clock: Clock,
    private readonly onSaved?: (name: string) => void,
  ) {}

  /** Raised when the objects, their revisions or the store's status have changed. */
  get changes(): ChangeSignal {
    return this.mirrored.changes;
  }

  /** Throws until there is a first list: an empty answer would be a wrong one. */
  get snapshot(): Snapshot {
    const { snapshot, status } = this.mirrored;
    if (snapshot) return snapshot;
    throw new ApiError('unavailable', `The ${this.kind.plural} are not loaded: ${status.message}.`);
  }

  entry(name: string): EntryOf<Snapshot> {
    const { entries } = this.snapshot;
    const entry = entries.get(name);
    if (entry) return entry as EntryOf<Snapshot>;
    const hint = didYouMean(name, entries.keys());
    throw new ApiError('not-found', `There is no ${this.kind.noun} "${name}".${hint}`);
  }

  /** The named objects, or all of them if `names` is empty. */
  objects(names: string[]): KubeObject[] {
    const wanted = names.length > 0 ? new Set(names) : this.snapshot.entries.keys();
    return [...wanted].map((name) => this.entry(name).object);
  }

  revisions(name: string): RevisionList {
    const history = this.store.history.historyOf(name);
    if (history.length === 0) this.entry(name);
    const items = history.map(({ at, deleted, object }, index) => {
      return { revision: index + 1, at, deleted, object };
    });
    return { items: items.reverse() };
  }

  /** The object as it would be saved under this name. Throws if it could not be. */
  admit(
    name: string,
    given: Record<string, unknown>,
    describe = ({ message }: ConfigProblem) => message,
  ): KubeObject {
    const { code, problemOf } = this.kind;
    const named = valueAt(given, 'metadata', 'name') ?? name;
    if (named !== name) {
      throw new ApiError(code, `metadata.name is "${named}", but the URL says "${name}".`);
    }
    const metadata = { ...(isRecord(given.metadata) && given.metadata), name };
    const object = { ...given, metadata };
    const problem = problemOf(object);
    if (!problem) return object;
    throw new ApiError(
      problem.reason === 'ScriptTooLarge' ? 'limit-exceeded' : code,
      describe(problem),
    );
  }

  /** `text` is one object, as YAML or JSON. */
  async save(name: string, text: string, isNew: boolean): Promise<KubeObject> {
    const read = readOne(text, this.kind);
    const describe = (problem: ConfigProblem): string =>
      text.trim().includes('\n') ? withLine(problem, read) : problem.message;
    const object = this.admit(name, read.value as Record<string, unknown>, describe);
    const resourceVersion = `${object.metadata.resourceVersion ?? ''}`;
    const before = this.versionOf(name);
    const saved = await this.store.save(object, { resourceVersion, isNew });
    // Someone else's later version may be the first to come back.
    await this.waitFor(
      () => this.versionOf(name) !== before || before === saved.metadata.resourceVersion,
    );
    if (this.versionOf(name)) this.onSaved?.(name);
    return saved;
  }

  async remove(name: string, resourceVersion: string | undefined): Promise<void> {
    const before = this.versionOf(name);
    if (!isPathSegment(name)) throw notFound(name);
    await this.store.remove(name, { resourceVersion });
    await this.waitFor(() => this.versionOf(name) !== before);
  }

  private async waitFor(condition: () => boolean): Promise<void> {
    const { changes, clock } = this;
    await waitUntil(condition, { changes, clock, timeoutMs: READ_YOUR_WRITES_MS });
  }

  private versionOf(name: string): string | undefined {
    return this.mirrored.snapshot?.entries.get(name)?.object.metadata.resourceVersion;
  }
}

function readOne(text: string, { kind, bulkAdvice }: ConfigKind): YamlDocument {
  let documents: YamlDocument[];
  try {
    documents = readManifests(text, STRICT);
  } catch (error) {
    const code = error instanceof YamlLimitError ? 'limit-exceeded' : 'bad-request';
    throw new ApiError(code, `The body: ${messageOf(error)}.`);
  }
  const [given] = documents;
  if (documents.length === 1 && isRecord(given?.value)) return given;
  const hint = documents.length > 1 && bulkAdvice ? ` ${bulkAdvice}` : '';
  throw new ApiError('bad-request', `The body must be one ${kind}.${hint}`);
}
