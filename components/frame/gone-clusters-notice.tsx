import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { useGoneClusters, useScope } from '@/components/fleet/use-scope';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

/** Says that the URL names clusters which are not in the fleet, and are ignored. */
export function GoneClustersNotice(): ReactNode {
  const gone = useGoneClusters();
  const [{ cluster }, setScope] = useScope();
  if (gone.length === 0) return null;
  const dismiss = <Button onClick={() => setScope({ cluster })}>Dismiss</Button>;
  return (
    <Notice icon={Info} tone={cluster.length > 0 ? 'plain' : 'warn'} action={dismiss}>
      {gone.length === 1 ? 'The cluster' : 'The clusters'} {gone.join(', ')}{' '}
      {gone.length === 1 ? 'is' : 'are'} not in the fleet, so this shows{' '}
      {cluster.length > 0 ? (
        'the others that were chosen'
      ) : (
        <strong className="font-semibold">all clusters</strong>
      )}
      .
    </Notice>
  );
}
