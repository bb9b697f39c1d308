import type { RealNode } from '@/e2e/support/node/real-node';
import type { Product } from '@/e2e/support/product/product';

/** A real node, and the product in front of it. */
export interface Bench {
  node: RealNode;
  product: Product;
  /** The path of the kubeconfig that the product hands out. */
  gateway: string;
  /** A scratch folder. */
  folder: string;
}

export const FILE_BYTES = 200_000_000;

/** It serves a large file on port 8080, and takes and drops any bytes on port 9090. */
export const POD = { cluster: 'node', kind: 'pods', namespace: 'default', name: 'bench' };
