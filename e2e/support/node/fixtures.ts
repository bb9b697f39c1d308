import { test as browserTest } from '@/e2e/browser/support/fixtures';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { type RealNode, startRealNode } from './real-node';

/** All specs share these, so each uses names of its own and undoes what it does to the Node. */
interface SharedFixtures {
  node: RealNode;
  /** The built command, on the node's kubeconfig. */
  product: Product;
}

export const test = browserTest.extend<object, SharedFixtures>({
  node: [
    async ({}, use) => {
      const node = await startRealNode();
      await use(node);
      await node.stop();
    },
    // The first start installs programs.
    { scope: 'worker', timeout: 600_000 },
  ],

  product: [
    async ({ node }, use) => {
      const product = await startProduct({ args: ['--kubeconfig', node.kubeconfig] });
      await use(product);
      await product.stop();
    },
    { scope: 'worker' },
  ],
});
