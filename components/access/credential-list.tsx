import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { formatClock } from '@/components/ui/format';
import type { CredentialInfo } from '@/lib/api/features/access';
import { useRevokeCredential } from './use-account';

export function CredentialList({ credentials }: { credentials: CredentialInfo[] }): ReactNode {
  const { mutate, error } = useRevokeCredential();
  if (credentials.length === 0) {
    return <p className="px-3 py-2 text-muted">None is in use. “Use with kubectl” makes one.</p>;
  }
  return (
    <>
      <ul className="divide-y divide-line-soft">
        {credentials.map(({ id, user, issuedAt, expiresAt }) => (
          <li key={id} className="flex items-center gap-3 py-1.5 pr-2 pl-3">
            <span className="min-w-0 truncate font-medium">{user}</span>
            <span className="flex-1 text-muted">
              made <Age time={issuedAt} ago />, works until {formatClock(expiresAt)}
            </span>
            <Button onClick={() => mutate(id)}>Revoke</Button>
          </li>
        ))}
      </ul>
      {error && (
        <p role="alert" className="border-t px-3 py-2 text-bad">
          {error.message}
        </p>
      )}
    </>
  );
}
