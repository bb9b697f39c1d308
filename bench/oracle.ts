import assert from 'node:assert/strict';
import type { Facets, RowWindow } from '@/lib/api/window';
import { compareNaturally } from '@/lib/kube/text';
import type { GeneratedFleet } from './fleet';
import { nodeName, podAt, type ModelPod } from './generator/model';

export interface KnownPod extends ModelPod {
  index: number;
  nodeName: string;
}

/** A request's parameters, and the filter that they stand for. */
export interface Question {
  parameters: {
    q?: string;
    labelSelector?: string;
    sort?: keyof typeof ORDERS;
    offset?: number;
    limit?: number;
  };
  passes(pod: KnownPod): boolean;
}

type Compare = (left: KnownPod, right: KnownPod) => number;

const ORDERS = {
  cluster: () => 0,
  name: (a, b) => compareNaturally(a.name, b.name),
  node: (a, b) => compareNaturally(a.nodeName, b.nodeName),
  age: (a, b) => a.createdAt - b.createdAt,
  '-restarts': (a, b) => b.restarts - a.restarts,
} satisfies Record<string, Compare>;

const byIdentity: Compare = (a, b) =>
  compareNaturally(a.cluster, b.cluster) ||
  compareNaturally(a.namespace, b.namespace) ||
  compareNaturally(a.name, b.name);

interface Answer {
  matching: KnownPod[];
  facets: Facets;
  page: KnownPod[];
}

function facetsOf(pods: KnownPod[]): Facets {
  const count = (valueOf: (pod: KnownPod) => string): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const value of pods.map(valueOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  return {
    cluster: count(({ cluster }) => cluster),
    namespace: count(({ namespace }) => namespace),
    health: count(({ isCrashing }) => (isCrashing ? 'Degraded' : 'Healthy')),
  };
}

/**
 * Computes the correct answers by a plain filter and sort of a snapshot of the generator's pods.
 */
export class Oracle {
  private readonly results = new Map<string, Omit<Answer, 'page'>>();

  private constructor(readonly pods: KnownPod[]) {}

  static async of({ shape, call }: GeneratedFleet): Promise<Oracle> {
    const pods = Array.from(await call('generations'), (generation, index) => {
      const pod = podAt(shape, index, generation);
      return Object.assign(pod, { index, nodeName: nodeName(pod.node) });
    });
    return new Oracle(pods);
  }

  answer(question: Question): Answer {
    const { sort = 'cluster', offset = 0, limit = 100 } = question.parameters;
    const { q, labelSelector } = question.parameters;
    const key = JSON.stringify([q, labelSelector, sort]);
    let result = this.results.get(key);
    if (!result) {
      const compare: Compare = (a, b) => ORDERS[sort](a, b) || byIdentity(a, b);
      const matching = this.pods.filter(question.passes).sort(compare);
      this.results.set(key, (result = { matching, facets: facetsOf(matching) }));
    }
    return { ...result, page: result.matching.slice(offset, offset + limit) };
  }

  /** Throws unless the window has exactly the right total, facets and rows. */
  check(question: Question, window: RowWindow): void {
    const { matching, facets, page } = this.answer(question);
    const seen = window.rows.map(({ cluster, name, cells }) => [
      cluster,
      name,
      cells.restarts,
      cells.node,
    ]);
    assert.deepEqual(
      {
        asked: question.parameters,
        complete: window.coverage.complete,
        total: window.total,
        facets: window.facets,
        rows: seen,
      },
      {
        asked: question.parameters,
        complete: true,
        total: matching.length,
        facets,
        rows: page.map((pod) => [pod.cluster, pod.name, pod.restarts, pod.nodeName]),
      },
    );
  }
}
