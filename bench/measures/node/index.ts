import { seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { startRealNode } from '@/e2e/support/node/real-node';
import { whyNoNode } from '@/e2e/support/node/requirements';
import { runDeployment, runPod } from '@/e2e/support/node/workloads';
import { kubeconfigFrom } from '@/e2e/support/product/gateway';
import { startProduct } from '@/e2e/support/product/product';
import { execIn } from '@/e2e/support/product/sockets';
import { FILE_BYTES, POD, type Bench } from './bench';
import { measureCopies, measureForwards } from './bytes';
import { measureKeystrokes } from './keystrokes';

const PODS = 100;

const SERVERS = `head -c ${FILE_BYTES} /dev/urandom >/www/large
httpd -p 8080 -h /www
touch /ready
exec nc -ll -p 9090 -e sh -c 'dd of=/dev/null bs=1000000 count=${FILE_BYTES / 1e6} iflag=fullblock 2>&1'`;

/** Terminals, forwards, copies and a command over many pods on a real node, each beside kubectl. */
export async function measureNode(note: Note): Promise<void> {
  const reason = whyNoNode();
  if (reason) return note('Not measured', reason);
  const lifetime = new AbortController();
  const scratch = scratchFolder(lifetime.signal);
  const node = await startRealNode();
  const product = await startProduct({ args: ['--kubeconfig', node.kubeconfig] });
  try {
    const startupProbe = {
      exec: { command: ['ls', '/ready'] },
      periodSeconds: 1,
      failureThreshold: 60,
    };
    await runPod(node, POD.name, { command: ['sh', '-c', SERVERS], startupProbe });
    const gateway = scratch.write('gateway', await kubeconfigFrom(product));
    const bench = { node, product, gateway, folder: scratch.folder };
    await measureKeystrokes(bench, note);
    await measureForwards(bench, note);
    await measureCopies(bench, note);
    await measureCommand(bench, note);
  } finally {
    await product.stop();
    await node.stop();
    lifetime.abort();
  }
}

async function measureCommand({ node, product }: Bench, note: Note): Promise<void> {
  await runDeployment(node, 'many', PODS);
  const [, loopMs] = await timed(async () => {
    const pods = await node.kubectl(['get', 'pods', '--selector=app=many', '--output=name']);
    for (const pod of pods.trim().split('\n')) await node.kubectl(['exec', pod, '--', 'uname']);
  });
  const targets = [{ ...POD, kind: 'deployments', name: 'many' }];
  const [results, ownMs] = await timed(() => execIn(product, { command: ['uname'], targets }));
  const right = results.filter(({ stdout }) => stdout === 'Linux\n').length;
  if (right !== PODS) throw new Error(`Only ${right} of ${PODS} pods ran the command.`);
  note('One command in 100 pods: a kubectl loop', seconds(loopMs / 1000));
  note(
    'One command in 100 pods: `/api/exec`',
    `${seconds(ownMs / 1000)}, ${(loopMs / ownMs).toFixed(1)} times as fast`,
    {
      commandTimesKubectl: ownMs / loopMs,
    },
  );
}
