import type { Audit } from '@/lib/actions/audit';
import type { Fleet } from '@/lib/cache/fleet';
import type { Services } from '@/lib/operations/operation';
import type { Windows } from '@/lib/tables/windows';
import type { Sessions } from './sessions';

/** What everything that reaches into a container is built on. */
export interface StreamingServices extends Services {
  fleet: Fleet;
  windows: Pick<Windows, 'read'>;
  audit: Audit;
  sessions: Sessions;
  settings: { debugImage: string };
}
