import { isApiError } from '@/lib/api/errors';
import type { ActionType, FieldDiff, OwnerWarning } from '@/lib/api/features/actions';
import type { ObjectRequest } from '@/lib/api/parameters';
import { rowsRequest, type RowsRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { Fleet } from '@/lib/cache/fleet';
import { isKarmada } from '@/lib/clusters/providers/karmada/hub-templates';
import { textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { kindId } from '@/lib/kube/reference';
import { escapeFieldValue } from '@/lib/kube/selectors/field-selector';
import { claimsOn, type Claim } from './claims';
import { once } from './once';
import type { LiveTarget } from './planners/planner';
import { sentenceOf } from './refusals';

const AUTOSCALERS = 'horizontalpodautoscalers.autoscaling';

/** How long to wait for the owner's kind to be listed. After that the warning has no link. */
const LINK_TIMEOUT_SECONDS = 2;

const NOT_UNDONE_BY_CONTROLLERS: ActionType[] = [
  'evict',
  'label',
  'cordon',
  'uncordon',
  'drain',
  'trigger',
  'remove-finalizer',
];

const groupOf = (apiVersion = ''): string => apiVersion.split('/').at(-2) ?? '';

/**
 * Finds the tools and controllers that would undo one preview's writes. Each lookup is made once.
 */
export class Owners {
  private readonly autoscalers = new Map<string, Promise<KubeObject[]>>();
  private readonly links = new Map<string, Promise<ObjectRequest | undefined>>();

  constructor(
    private readonly fleet: Fleet,
    private readonly readWindow: (request: RowsRequest) => Promise<RowWindow>,
    private readonly type: ActionType,
  ) {}

  async warningsFor(liveTarget: LiveTarget, changes: FieldDiff[]): Promise<OwnerWarning[]> {
    const { target, live } = liveTarget;
    const scales = changes.some(({ path }) => path === 'spec.replicas');
    const claimed = claimsOn(live, target.kind, this.type).map(async (claim) => {
      const owner = await this.linkOf(claim, target.cluster);
      return owner || !claim.isGuess ? [{ message: claim.message, owner }] : [];
    });
    const found = await Promise.all([scales ? this.ofAutoscalers(liveTarget) : [], ...claimed]);
    return [...found.flat(), ...this.ofController(liveTarget)];
  }

  private async ofAutoscalers({ target, live, remote }: LiveTarget): Promise<OwnerWarning[]> {
    if (!remote.serves(AUTOSCALERS)) return [];
    const place = { cluster: target.cluster, kind: AUTOSCALERS, namespace: target.namespace };
    const isOurs = (reference: unknown): boolean =>
      groupOf(textAt(reference, 'apiVersion')) === groupOf(live.apiVersion) &&
      textAt(reference, 'kind') === live.kind &&
      textAt(reference, 'name') === target.name;
    try {
      return (await once(this.autoscalers, place, () => remote.list(place)))
        .filter(({ spec }) => isOurs(valueAt(spec, 'scaleTargetRef')))
        .map(({ metadata: { name }, spec }) => {
          const range = `${valueAt(spec, 'minReplicas') ?? 1} to ${valueAt(spec, 'maxReplicas')}`;
          const message = `The autoscaler ${name} sets its replicas (${range}), and may undo this.`;
          return { message, owner: { ...place, name } };
        });
    } catch (error) {
      return [
        { message: `Whether an autoscaler would undo this is not known. ${sentenceOf(error)}` },
      ];
    }
  }

  private ofController({ target, live }: LiveTarget): OwnerWarning[] {
    const reference = live.metadata.ownerReferences?.find(({ controller }) => controller);
    if (!reference || NOT_UNDONE_BY_CONTROLLERS.includes(this.type)) return [];
    const { cluster, namespace } = target;
    const resources = this.fleet.clusters.get(cluster).catalog?.resources.values() ?? [];
    const served = [...resources].find(
      ({ group, kind }) => kind === reference.kind && group === groupOf(reference.apiVersion),
    );
    const effect = this.type === 'delete' ? 'make another' : 'undo this';
    const owner = served && {
      cluster,
      kind: kindId(served),
      name: reference.name,
      namespace: served.namespaced ? namespace : '',
    };
    return [
      { message: `The ${reference.kind} ${reference.name} controls it, and may ${effect}.`, owner },
    ];
  }

  private linkOf({ owner, place }: Claim, cluster: string): Promise<ObjectRequest | undefined> {
    const { fleet } = this;
    const { kind, namespace, name, labelSelector } = owner;
    const clusters = fleet.clusters
      .all()
      .filter(({ catalog }) => catalog?.resources.has(kind))
      .map(({ name }) => name)
      .filter(
        (one) => ({ beside: one === cluster, hub: isKarmada(fleet, one), anywhere: true })[place],
      );
    return once(this.links, [owner, cluster], async () => {
      if (clusters.length === 0) return undefined;
      const request = {
        kind,
        labelSelector,
        cluster: clusters,
        namespace: namespace || [],
        limit: 1000,
        fieldSelector: name && `metadata.name=${escapeFieldValue(name)}`,
        wait: LINK_TIMEOUT_SECONDS,
      };
      const parsed = rowsRequest.safeParse(request).data;
      // An annotation can hold any text, so it may not be a valid selector.
      const window = parsed && (await this.readWindow(parsed).catch(ignoreRefusal));
      const rows = window?.rows ?? [];
      const row =
        rows.find((one) => one.cluster === cluster) ?? (rows.length === 1 ? rows[0] : undefined);
      return row && { kind, cluster: row.cluster, namespace: row.namespace, name: row.name };
    });
  }
}

function ignoreRefusal(error: unknown): undefined {
  if (!isApiError(error)) throw error;
}
