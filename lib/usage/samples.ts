import { type Sample, sampleOf } from '@/lib/kube/metrics';
import { textAt, valueAt } from '@/lib/kube/object';

/** A list of PodMetrics or NodeMetrics, in a form that crosses threads quickly. NaN is no value. */
export interface Samples {
  namespaces: string[];
  names: string[];
  cpu: Float64Array;
  memory: Float64Array;
  at: Float64Array;
  /** The containers of sample N are those from `bounds[N]` to `bounds[N + 1]`. Their names are codes into `names`. */
  containers: { names: string[]; codes: Uint32Array; memory: Float64Array; bounds: Uint32Array };
}

export interface UsageCalls {
  /** Undefined if the answer is no such list. */
  readSamples(json: Uint8Array): Samples | undefined;
}

function itemsOf(json: string): unknown {
  try {
    // Go writes an empty list as null.
    const items = valueAt(JSON.parse(json), 'items');
    return items === null ? [] : items;
  } catch {
    return undefined;
  }
}

function containersOf(samples: (Sample | undefined)[]): Samples['containers'] {
  const all = samples.flatMap((sample) => sample?.containers ?? []);
  const codeOf = new Map(
    [...new Set(all.map(({ name }) => name))].map((name, code) => [name, code]),
  );
  const bounds = new Uint32Array(samples.length + 1);
  samples.forEach(
    (sample, at) => (bounds[at + 1] = bounds[at]! + (sample?.containers.length ?? 0)),
  );
  return {
    names: [...codeOf.keys()],
    codes: new Uint32Array(all.map(({ name }) => codeOf.get(name)!)),
    memory: new Float64Array(all.map(({ memory }) => memory ?? NaN)),
    bounds,
  };
}

export function readSamples(json: Uint8Array): Samples | undefined {
  const items = itemsOf(new TextDecoder().decode(json));
  if (!Array.isArray(items)) return undefined;
  const samples = items.map(sampleOf);
  return {
    namespaces: items.map((item) => textAt(item, 'metadata', 'namespace')),
    names: items.map((item) => textAt(item, 'metadata', 'name')),
    cpu: Float64Array.from(samples, (sample) => sample?.cpu ?? NaN),
    memory: Float64Array.from(samples, (sample) => sample?.memory ?? NaN),
    at: Float64Array.from(samples, (sample) => sample?.at ?? NaN),
    containers: containersOf(samples),
  };
}
