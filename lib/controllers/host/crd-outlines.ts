import type { Target } from '@/lib/api/features/rule';
import type { Fleet } from '@/lib/cache/fleet';
import { CRDS } from '@/lib/clusters/default-kinds';
import type { CrdOutline } from '@/lib/controllers/definition';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import { apiVersionOf } from '@/lib/kube/reference';
import { holdsCluster } from '@/lib/kube/share';
import { oneOf } from '@/lib/query/filter';
import type { Readers } from '@/lib/query/readers';
import type { Catalog } from '@/lib/sources/catalog';

/** What a cluster's outlines were last made from. */
interface Inputs {
  serial: number;
  isHeld: boolean;
  catalog: Catalog | undefined;
  rules: RuleSet | undefined;
  /** By name, the CRDs that had a rule. */
  ruled: Map<string, Target>;
}

/** Keeps one worker informed of which CRDs each cluster has, whenever that may have changed. */
export class CrdOutlines {
  /** Counts the calls of `take` that returned at least one cluster. */
  serial = 0;
  private readonly sent = new Map<string, Inputs>();
  private sequence: number | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly readers: Readers,
  ) {}

  /** All CRDs of each cluster that has changed since the last call. Another shard's cluster has none. */
  take(rules: RuleSet | undefined): [cluster: string, crds: CrdOutline[]][] {
    const { clusters, caches, share } = this.fleet;
    const { log } = caches.find(CRDS)!.store;
    const rows = this.readers.openUnrestricted(CRDS)!;
    const isTouched = this.touched();
    this.sequence = log.latest;

    const due = new Map<string, { inputs: Inputs; crds: CrdOutline[] }>();
    for (const { name, catalog } of clusters.all()) {
      const sent = this.sent.get(name);
      const isHeld = holdsCluster(share, name);
      const isSame = sent?.isHeld === isHeld && sent.catalog === catalog && sent.rules === rules;
      if (isSame && !isTouched(name)) continue;
      due.set(name, {
        inputs: { serial: this.serial + 1, isHeld, catalog, rules, ruled: new Map() },
        crds: [],
      });
    }
    for (const slot of due.size > 0 ? rows.select(oneOf('cluster', [...due.keys()])) : []) {
      const cluster = rows.column('cluster').read(slot)!;
      const { inputs, crds } = due.get(cluster) ?? {};
      if (!inputs?.isHeld || !crds) continue;
      const name = rows.column('name').read(slot);
      const target = this.targetOf(cluster, name);
      if (target && Object.keys(rules?.scriptsFor(target) ?? {}).length > 0)
        inputs.ruled.set(name, target);
      crds.push({
        name,
        resourceVersion: rows.column('resourceVersion').read(slot),
        hasRule: inputs.ruled.has(name),
        labels: Object.fromEntries(
          rows
            .column('labels')
            .read(slot)
            .map((label) => label.split('=')),
        ),
      });
    }

    const gone = [...this.sent.keys()].filter((name) => !clusters.has(name));
    for (const name of gone) this.sent.delete(name);
    for (const [name, { inputs }] of due) this.sent.set(name, inputs);
    if (due.size + gone.length > 0) this.serial++;
    return [...due.keys(), ...gone].map((name) => [name, due.get(name)?.crds ?? []]);
  }

  /** Returns a test for whether a cluster's CRDs have changed since the `take` with this serial. */
  unknownAt(serial: number): (cluster: string) => boolean {
    const isTouched = this.touched();
    return (cluster) => isTouched(cluster) || (this.sent.get(cluster)?.serial ?? Infinity) > serial;
  }

  /** Returns a test for whether a cluster's CRDs may have changed since the last `take`. */
  private touched(): (cluster: string) => boolean {
    const { log } = this.fleet.caches.find(CRDS)!.store;
    const entries = this.sequence === undefined ? undefined : log.since(this.sequence);
    const clusters = new Set(entries?.map(({ before, after }) => (after ?? before)!.row.cluster));
    return (cluster) => !entries || clusters.has(cluster);
  }

  private targetOf(cluster: string, crd: string): Target | undefined {
    const served = this.fleet.clusters.find(cluster)?.catalog?.resources.get(crd);
    // Discovery is lost with a change of credentials, or with the CRD's last served version.
    if (!served) return this.sent.get(cluster)?.ruled.get(crd);
    return { apiVersion: apiVersionOf(served), kind: served.kind };
  }
}
