import { auditedWrite, type Send } from '@/lib/actions/audited-write';
import { withCause } from '@/lib/actions/cancellation';
import { diffOf, warningsOf } from '@/lib/actions/diff';
import { once } from '@/lib/actions/once';
import type { Writing } from '@/lib/actions/procedure';
import { FieldConflictError, hasStatus, Refusal } from '@/lib/actions/refusals';
import type { Remote } from '@/lib/actions/remote';
import type { ActionTarget, TargetResult } from '@/lib/api/features/actions';
import { CRDS } from '@/lib/clusters/default-kinds';
import { listSome } from '@/lib/clusters/status';
import { isKubeObject, type KubeObject } from '@/lib/kube/object';
import { appliedFingerprint } from './applied-fields';
import { describeConflicts, describeTakeovers, unacceptedOf } from './conflicts';
import type { Entry } from './entries';
import { discover } from './kinds';
import { applyEntry, applyWrite, createEntry, isUnfit, type Steps } from './server-side';

const CRD_POLL_MS = 100;
const CRD_TIMEOUT_MS = 30_000;

/** An API server takes a moment to validate by a changed CRD, and nothing says when it does. */
const SCHEMA_LAG_MS = 5000;

const ALREADY_MATCHED = 'It already matched the manifest.';

/** Applies entries to one cluster, and remembers the Namespaces and CRDs among them. */
export class ClusterWriter {
  private readonly newNamespaces = new Set<string>();
  /** When each CRD was written, by name. */
  private readonly writtenCrds = new Map<string, number>();
  private readonly servedKinds = new Map<string, Promise<void>>();

  constructor(private readonly fingerprintKey: string) {}

  write(entry: Entry, target: ActionTarget, writing: Writing): Promise<TargetResult> {
    const { clock, cancelled } = writing;
    return auditedWrite('apply', target, writing, async (send) => {
      const crdWrittenAt = this.writtenCrds.get(target.kind);
      if (crdWrittenAt !== undefined) {
        await once(this.servedKinds, [target.kind, entry.item.version], () =>
          awaitServed(entry, writing),
        );
      }
      for (;;) {
        const isEarly = clock.elapsed() - (crdWrittenAt ?? -Infinity) < SCHEMA_LAG_MS;
        try {
          return await this.apply(entry, target, writing, send);
        } catch (error) {
          if (!isUnfit(error) || !isEarly || cancelled.aborted) throw error;
          await clock.sleep(CRD_POLL_MS, cancelled);
        }
      }
    });
  }

  private async apply(entry: Entry, target: ActionTarget, { remote, clock }: Writing, send: Send) {
    const steps: Steps = {
      remote,
      fingerprintKey: this.fingerprintKey,
      checkLive: (now) => this.checkLive(entry, target, now, remote),
      checkConflicts(found) {
        const unaccepted = unacceptedOf(found, target);
        if (unaccepted.length > 0) throw new Refusal(describeConflicts(unaccepted), 'conflict');
      },
      send: (write, now) =>
        send(entry.address, write, now ? 'Applies a manifest to it.' : 'Creates it.'),
    };
    const created = target.uid ? undefined : await createEntry(entry, steps.send);
    const { live, answer, conflicts } = created ?? (await applyEntry(entry, steps));
    const warnings = warningsOf(answer, live ?? entry.object);
    const paths =
      live && isKubeObject(answer.body) ? diffOf(live, answer.body).map(({ path }) => path) : [];
    if (live && paths.length === 0) {
      return { outcome: 'unchanged' as const, message: ALREADY_MATCHED, warnings };
    }
    if (target.kind === CRDS) this.writtenCrds.set(target.name, clock.elapsed());
    if (target.kind === 'namespaces' && !live) this.newNamespaces.add(target.name);
    const changed = [`Changed ${listSome(paths)}.`, ...describeTakeovers(conflicts)].join(' ');
    return { message: live ? changed : 'Created.', warnings };
  }

  /** Throws unless the dry run found this object, or none as now, with the same applied fields. */
  private async checkLive(
    entry: Entry,
    target: ActionTarget,
    live: KubeObject | undefined,
    remote: Remote,
  ): Promise<void> {
    if (target.uid && live?.metadata.uid !== target.uid) {
      throw new Refusal(
        live
          ? 'It was deleted. A new object has its name, and is left alone.'
          : 'It was deleted after the dry run.',
      );
    }
    if (!live) return;
    // Controllers put objects into a new namespace, such as the ServiceAccount `default`.
    if (!target.uid && !this.newNamespaces.has(target.namespace)) {
      throw (await matchesManifest(entry, live, remote))
        ? new Refusal('It exists by now, and matches the manifest.', 'unchanged')
        : new Refusal('An object of this name was created after the dry run, and is left alone.');
    }
    const reviewed = target.appliedFingerprint;
    if (!reviewed || reviewed === appliedFingerprint(live, this.fingerprintKey)) return;
    throw (await matchesManifest(entry, live, remote))
      ? new Refusal(ALREADY_MATCHED, 'unchanged')
      : new Refusal(
          'Fields that were applied from Fleetglass have changed since the dry run, so it is left alone. Repeat the dry run to see what this would change now.',
          'conflict',
        );
  }
}

/** True on a second try of a write whose reply was lost. Throws a 409 if `live` is out of date. */
async function matchesManifest(entry: Entry, live: KubeObject, remote: Remote): Promise<boolean> {
  try {
    const { body } = await remote.dryRun(entry.address, applyWrite(entry, live));
    return isKubeObject(body) && diffOf(live, body).length === 0;
  } catch (error) {
    if (hasStatus(error, 409) && !(error instanceof FieldConflictError)) throw error;
    return false;
  }
}

async function awaitServed(
  { item, target }: Entry,
  { remote, clock, cancelled }: Writing,
): Promise<void> {
  const deadline = clock.elapsed() + CRD_TIMEOUT_MS;
  while (!(await discover(remote, item))) {
    if (cancelled.aborted) {
      throw new Refusal(withCause('The run was cancelled before its kind was served.', cancelled));
    }
    if (clock.elapsed() > deadline) {
      throw new Refusal(
        `The CRD ${target.kind} was written, but the cluster did not serve it within ${CRD_TIMEOUT_MS / 1000} s. Its conditions say why.`,
      );
    }
    await clock.sleep(CRD_POLL_MS, cancelled);
  }
}
