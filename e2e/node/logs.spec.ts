import { button, expect, parameters } from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';
import { test } from '@/e2e/support/node/fixtures';

const POD = 'crash-loop';

/** Counts its runs in a volume, and crashes when the test tells it to. */
const SCRIPT = `
  echo >>/state/runs
  run=$(wc -l </state/runs)
  echo "run $run started"
  until [ -e /state/crash-$run ]; do sleep 0.1; done
  echo "run $run crashed"
  exit 1
`;

function crashingPod(image: string): string {
  const volumeMounts = [{ name: 'state', mountPath: '/state' }];
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: POD },
    spec: {
      terminationGracePeriodSeconds: 0,
      volumes: [{ name: 'state', emptyDir: {} }],
      containers: [{ name: 'app', image, command: ['sh', '-c', SCRIPT], volumeMounts }],
    },
  });
}

test.afterEach(({ node }) => node.kubectl(['delete', 'pod', POD, '--ignore-not-found']));

test('a crash loop shows each run, and the previous log is that of the last crash', async ({
  node,
  page,
  product,
}) => {
  const lines = page.getByRole('log').locator('time ~ span:last-child');
  const crash = (run: number) => node.kubectl(['exec', POD, '--', 'touch', `/state/crash-${run}`]);
  await node.kubectl(['create', '--filename=-'], crashingPod(node.images.busybox));
  await node.kubectl(['wait', `pod/${POD}`, '--for=condition=Ready']);

  const pod = `object-cluster=node&object-namespace=default&object=${POD}`;
  await page.goto(linkTo(product, `/resources/pods?${pod}&tab=logs`));
  await expect(lines).toHaveText(['run 1 started']);
  await crash(1);
  await expect(lines).toHaveText([
    'run 1 started',
    'run 1 crashed',
    'The container restarted (restart 1).',
    'run 2 started',
  ]);

  await button(page, 'Previous').click();
  await expect(lines).toHaveText(['run 1 started', 'run 1 crashed']);
  await expect.poll(() => parameters(page, 'previous')).toEqual(['true']);

  // For some seconds after a repeated crash, the kubelet sends an error as if it were the log.
  await crash(2);
  await node.kubectl(['wait', `pod/${POD}`, '--for=condition=Ready=false']);
  await expect
    .poll(() => node.kubectl(['logs', POD, '--previous']), { intervals: [100] })
    .toContain('unable to retrieve container logs');
  await page.reload();
  await expect(button(page, 'Previous')).toHaveAttribute('aria-pressed', 'true');
  await expect(lines).toHaveText(['run 2 started', 'run 2 crashed']);
});
