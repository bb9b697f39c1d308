import { expect } from 'vitest';
import { simulate } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import type { Product } from '@/e2e/support/product/product';
import { healthRule, widget, WIDGETS } from '@/e2e/support/product/rules';
import { shareProduct } from '@/e2e/support/product/shared-product';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
export const KIND = 'widgets.example.com';
export const PODS = { target: { apiVersion: 'v1', kind: 'Pod' } };
export const small = healthRule('small', 'return obj.spec.size < 10');

export async function clusterWith(sizes: Record<string, number> = { little: 1, big: 50 }) {
  const cluster = await simulate('a');
  const columns = [{ name: 'Size', type: 'integer', jsonPath: '.spec.size' }];
  cluster.put(CRDS, crd({ ...WIDGETS, columns }));
  for (const [name, size] of Object.entries(sizes)) cluster.put(KIND, widget(name, size));
  cluster.put('pods', pod('cart'));
  return cluster;
}

export const expectKind = (product: Product) =>
  expect.poll(() => product.get('/api/kinds').then(JSON.stringify)).toContain(KIND);

/** Returns a function that gives the file's one product a new cluster with widgets of these sizes. */
export function shareWidgetProduct() {
  const shared = shareProduct();
  return async (sizes?: Record<string, number>) => {
    const cluster = await clusterWith(sizes);
    const product = await shared.resetTo([cluster]);
    await expectKind(product);
    return { cluster, product };
  };
}

export const remove = (product: Product, path: string) =>
  product.fetch(`/api/interpreters/${path}`, { method: 'DELETE' });
