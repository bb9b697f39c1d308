import { setTimeout } from 'node:timers/promises';
import { ApiError, messageOf } from '@/lib/api/errors';
import type { RevisionList } from '@/lib/api/interpreters';
import { readManifests } from '@/lib/api/manifests';
import { didYouMean } from '@/lib/api/suggest';
import { notFound } from '@/lib/fleet/config/config-store';
import { isPathSegment } from '@/lib/kube/reference';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import type { ConfigManager, RuleEntry, Snapshot } from './config-manager';
import type { RuleStore } from './store';
import { ruleProblem } from './validate';

/** A write is answered once it has come back through the watch, or after this long. */
const ECHO_PATIENCE_MS = 3000;
const POLL_MS = 5;

/** Reads and writes rules by name. */
export class RuleBook {
  constructor(
    readonly store: RuleStore,
    private readonly manager: ConfigManager,
    private readonly onSaved: (name: string) => void,
  ) {}

  /** Throws while the rules are not loaded: an empty answer would be a wrong one. */
  get snapshot(): Snapshot {
    const { snapshot, status } = this.manager;
    if (snapshot) return snapshot;
    throw new ApiError('unavailable', `The rules are not loaded: ${status.message}.`);
  }

  entry(name: string): RuleEntry {
    const { entries } = this.snapshot;
    const entry = entries.get(name);
    if (entry) return entry;
    throw new ApiError(
      'not-found',
      `There is no rule "${name}".${didYouMean(name, entries.keys())}`,
    );
  }

  /** All of them, if there are no names. */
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

  /** `text` is one customization, as YAML or JSON. */
  async save(name: string, text: string, isNew: boolean): Promise<KubeObject> {
    const object = readRule(name, text);
    const resourceVersion = `${object.metadata.resourceVersion ?? ''}`;
    const before = this.versionOf(name);
    const saved = await this.store.save(object, { resourceVersion, isNew });
    // Someone else's later version may be the first to come back.
    await this.until(
      () => this.versionOf(name) !== before || before === saved.metadata.resourceVersion,
    );
    if (this.versionOf(name)) this.onSaved(name);
    return saved;
  }

  async remove(name: string, resourceVersion: string | undefined): Promise<void> {
    const before = this.versionOf(name);
    if (!isPathSegment(name)) throw notFound(name);
    await this.store.remove(name, { resourceVersion });
    await this.until(() => this.versionOf(name) !== before);
  }

  private versionOf(name: string): string | undefined {
    return this.manager.snapshot?.entries.get(name)?.object.metadata.resourceVersion;
  }

  private async until(condition: () => boolean): Promise<void> {
    const deadline = Date.now() + ECHO_PATIENCE_MS;
    while (!condition() && Date.now() < deadline) await setTimeout(POLL_MS);
  }
}

function readRule(name: string, text: string): KubeObject {
  let documents: unknown[];
  try {
    documents = readManifests(text).map(({ value }) => value);
  } catch (error) {
    const cause = messageOf(error);
    throw new ApiError(
      cause.includes('the limit') ? 'limit-exceeded' : 'bad-request',
      `The body: ${cause}.`,
    );
  }
  const [given] = documents;
  if (documents.length !== 1 || !isRecord(given)) {
    const hint = documents.length > 1 ? ' An import takes several.' : '';
    throw new ApiError(
      'bad-request',
      `The body must be one ResourceInterpreterCustomization.${hint}`,
    );
  }
  const named = valueAt(given, 'metadata', 'name') ?? name;
  if (named !== name) {
    throw new ApiError('bad-rule', `metadata.name is "${named}", but the URL says "${name}".`);
  }
  const object = { ...given, metadata: { ...(isRecord(given.metadata) && given.metadata), name } };
  const problem = ruleProblem(object);
  if (problem)
    throw new ApiError(problem.includes('the limit') ? 'limit-exceeded' : 'bad-rule', problem);
  return object;
}
