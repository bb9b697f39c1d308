import { Maximize2 } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import type { ObjectRequest } from '@/lib/api/parameters';
import { logsHref } from './links';
import { LogPanel } from './log-panel';
import { useLogView } from './use-log-view';

export default function LogsTab({
  target: { cluster, ...object },
}: {
  target: ObjectRequest;
}): ReactNode {
  const [view] = useLogView();
  return (
    <LogPanel object={object} clusters={[cluster]}>
      <Link
        href={logsHref({ cluster: [cluster] }, object, view)}
        prefetch={false}
        aria-label="Open as a page"
        title="Open as a page"
        className={buttonClass('icon')}
      >
        <Maximize2 />
      </Link>
    </LogPanel>
  );
}
