import { textAt, valueAt } from './object';
import { compareText } from './text';

const DECIMAL = /^\d+$/;

/**
 * Whether one resource version is certainly older than another of the same cluster and kind.
 * They are decimals of any length, or else opaque.
 */
export function isOlderVersion(version: string, than: string): boolean {
  return DECIMAL.test(version) && DECIMAL.test(than) && BigInt(version) < BigInt(than);
}

const API_VERSION = /^v(\d+)(?:(alpha|beta)(\d+))?$/;
const STABILITY: Record<string, number> = { alpha: 1, beta: 2, stable: 3 };

/** Kubernetes' order of API versions, best first: v2, v1, v1beta2, v1beta1, v1alpha1, others. */
export function compareApiVersions(left: string, right: string): number {
  const a = rankOf(left);
  const b = rankOf(right);
  return b[0] - a[0] || b[1] - a[1] || b[2] - a[2] || compareText(left, right);
}

function rankOf(version: string): [number, number, number] {
  const match = API_VERSION.exec(version);
  if (!match) return [0, 0, 0];
  return [STABILITY[match[2] ?? 'stable'] ?? 0, Number(match[1]), Number(match[3] ?? 0)];
}

/** The versions of a CRD that have this flag set, the best first. */
export function crdVersions(crd: unknown, flag: 'served' | 'storage'): string[] {
  const all = valueAt(crd, 'spec', 'versions');
  const chosen = (Array.isArray(all) ? all : []).filter((one) => valueAt(one, flag) === true);
  return chosen.map((one) => textAt(one, 'name')).sort(compareApiVersions);
}
