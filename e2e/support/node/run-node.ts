import { startRealNode } from './real-node';

console.log('Starting a real node…');
const node = await startRealNode().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, async () => {
    await node.stop();
    process.exit(0);
  });
}

console.log(`
The node is up. Its kubeconfig is ${node.kubeconfig}
Its images are ${Object.values(node.images).join(' and ')}. In another terminal:

  npm start -- --kubeconfig ${node.kubeconfig}
  ${node.kubectlPath} --kubeconfig ${node.kubeconfig} run web --image ${node.images.noShell}

Ctrl-C ends it and discards its objects.`);
