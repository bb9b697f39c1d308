import { NotSentError, requestAs } from '@/lib/access/as-caller';
import type { Caller } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { FIELD_MANAGER } from '@/lib/api/values/actions';
import { systemClock } from '@/lib/async/clock';
import type { Cluster } from '@/lib/clusters/cluster';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import { parseLosslessJson, stringifyLosslessJson } from '@/lib/kube/json';
import { isKubeObject, listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { resourcePath, type ServedResource } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { SCALED_KINDS } from '@/lib/kube/workloads';
import { SourceError, statusError } from '@/lib/sources/source-error';
import { readBody, type ClusterRequest } from '@/lib/sources/transport/client';
import { clusterRefusal, hasStatus, NoDryRunError } from './refusals';

/** Admission webhooks may take 30 s. */
const WRITE_SILENCE_MS = 35_000;

/** As in client-go, a 429 is tried again up to ten times. A longer wait is left to the user. */
const MOST_RETRIES = 10;
const LONGEST_TOTAL_WAIT_MS = 60_000;
const DEFAULT_RETRY_AFTER_MS = 1000;

/**
 * The first text is what an API server says about any request that it proxies, as for Karmada's
 * cluster proxy.
 */
const NO_DRY_RUN = /dryRun is not supported|does not support dry run/;

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
};

export interface Answer {
  body: unknown;
  /** The texts of its `Warning` headers. */
  warnings: string[];
}

export interface Address {
  kind: string;
  namespace: string;
  name?: string;
  subresource?: string;
  /** For a version other than the preferred one, or a kind that is in no catalog yet. */
  served?: ServedResource;
}

export interface Write {
  method: 'PATCH' | 'POST' | 'PUT' | 'DELETE';
  /** Defaults to `merge`. */
  patchType?: keyof typeof PATCH_TYPES;
  subresource?: string;
  body: object;
  /** A server-side apply takes over the fields that conflict. */
  isForced?: boolean;
  /** The object carries a Secret, whose values the cluster's refusal could quote. */
  holdsSecret?: boolean;
}

/** One cluster's objects, live and exact, as one user may use them. */
export class Remote {
  constructor(
    private readonly caller: Caller,
    private readonly cluster: Cluster,
    private readonly signal: AbortSignal,
    /** Ends the wait after a 429, and leaves a request that is under way alone. */
    private readonly cancelled: AbortSignal = signal,
    private readonly clock = systemClock,
  ) {}

  serves(kind: string): boolean {
    return this.cluster.catalog?.resources.has(kind) ?? false;
  }

  /** The kinds that the cluster served at its last discovery. Throws if there has been none. */
  resources(): Map<string, ServedResource> {
    const { catalog, status } = this.cluster;
    if (catalog) return catalog.resources;
    throw new NotSentError(
      'unreachable',
      `the cluster is ${describeStatusFor(this.caller, status)}`,
    );
  }

  hasSubresource(kind: string, subresource: string): boolean {
    const details = this.cluster.catalog?.resources.get(kind)?.details;
    return details?.subresources.some(({ name }) => name === subresource) ?? false;
  }

  scales(kind: string): boolean {
    return SCALED_KINDS.includes(kind) || this.hasSubresource(kind, 'scale');
  }

  async get(address: Address): Promise<KubeObject> {
    const { body } = await this.call(address, {});
    if (isKubeObject(body)) return body;
    throw new SourceError('server', 'the answer is not a Kubernetes object');
  }

  async list(address: Address, labelSelector = '', fieldSelector = ''): Promise<KubeObject[]> {
    const query = { labelSelector, ...(fieldSelector && { fieldSelector }) };
    const { body } = await this.call(address, { query });
    return listAt(body, 'items').filter(isKubeObject);
  }

  /** Like `get`, but an object that does not exist is undefined. */
  find(address: Address): Promise<KubeObject | undefined> {
    return this.get(address).catch(ignoreNotFound);
  }

  /** A document that is not an object, such as one of discovery. It is undefined if there is none. */
  async document(path: string): Promise<unknown> {
    return (await this.send(path, {}, false).catch(ignoreNotFound))?.body;
  }

  write(address: Address, write: Write, query: Record<string, string> = {}): Promise<Answer> {
    const { method, patchType = 'merge', subresource, body } = write;
    const isPatch = method === 'PATCH';
    return this.call(
      { ...address, subresource },
      {
        method,
        query: {
          ...query,
          ...(isPatch && { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict' }),
          ...(write.isForced && { force: 'true' }),
        },
        headers: { 'content-type': isPatch ? PATCH_TYPES[patchType] : 'application/json' },
        body: stringifyLosslessJson(body),
        silenceMs: WRITE_SILENCE_MS,
      },
      write.holdsSecret,
    );
  }

  /** Throws a NoDryRunError if the write cannot be tried without being made. */
  async dryRun(address: Address, write: Write): Promise<Answer> {
    const query = { dryRun: 'All' };
    const removes = write.method === 'DELETE' || write.subresource === 'eviction';
    if (!removes) return this.write(address, write, query);
    // A DELETE that has a body takes its options from there alone. An eviction takes them from both.
    const options = { dryRun: ['All'] };
    const change = write.method === 'DELETE' ? options : { deleteOptions: options };
    const dry = { ...write, body: applyMergePatch(write.body, change) as object };
    return this.write(address, dry, query).catch((error: unknown) => {
      if (error instanceof NoDryRunError) return this.write(address, dry);
      throw error;
    });
  }

  private async call(
    address: Address,
    request: Partial<ClusterRequest>,
    holdsSecret = false,
  ): Promise<Answer> {
    const served = address.served ?? this.resources().get(address.kind);
    if (!served) throw new NotSentError('server', `the cluster does not serve ${address.kind}`);
    const object = resourcePath(served, address.namespace, address.name);
    const path = address.subresource ? `${object}/${address.subresource}` : object;
    return this.send(path, request, holdsSecret || isSecretKind(served));
  }

  private async send(
    path: string,
    request: Partial<ClusterRequest>,
    isSecret: boolean,
  ): Promise<Answer> {
    const { caller, cluster, signal } = this;
    for (let retries = 0, waitedMs = 0; ; retries++) {
      const response = await requestAs(caller, cluster, {
        ...request,
        path,
        signal,
        returnsRefusals: true,
      });
      const { status, headers } = response;
      const body = parsed(await readBody(response));
      if (status < 300) return { body, warnings: warningsIn(headers.warning) };
      if (status === 400 && NO_DRY_RUN.test(textAt(body, 'message'))) {
        throw new NoDryRunError(textAt(body, 'message'));
      }
      const refusal = clusterRefusal(status, body, isSecret);
      if (status !== 429 || isOfDisruptionBudget(body)) throw refusal;
      const { retryAfterMs } = statusError(status, body, headers['retry-after']);
      const waitMs = retryAfterMs || DEFAULT_RETRY_AFTER_MS;
      waitedMs += waitMs;
      if (retries === MOST_RETRIES || waitedMs > LONGEST_TOTAL_WAIT_MS) throw refusal;
      await this.clock.sleep(waitMs, this.cancelled);
      if (this.cancelled.aborted) throw refusal;
    }
  }
}

function ignoreNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

/** Whether a 429 means that a disruption budget blocks an eviction, rather than overload. */
function isOfDisruptionBudget(status: unknown): boolean {
  const causes = listAt(status, 'details', 'causes');
  return causes.some((cause) => valueAt(cause, 'reason') === 'DisruptionBudget');
}

/** Each is `299 - "text"`. Node joins them with commas, and reads their UTF-8 as Latin-1. */
function warningsIn(header = ''): string[] {
  const quoted = Buffer.from(header, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g);
  return [...quoted].map(([, text]) => text!.replace(/\\(.)/g, '$1'));
}

/** A proxy's refusal is not JSON, and the parser's error would quote the text. */
function parsed(bytes: Buffer): unknown {
  try {
    return parseLosslessJson(bytes.toString());
  } catch {
    return undefined;
  }
}
