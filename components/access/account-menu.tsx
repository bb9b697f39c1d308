import { CircleUser, LogOut, ShieldCheck } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { Button, buttonClass, IconButton } from '@/components/ui/button';
import { Popover, PopoverClose } from '@/components/ui/popover';
import { Tag } from '@/components/ui/tag';
import { useSignOut } from './use-account';

export function AccountMenu(): ReactNode {
  const viewer = useFleet()?.viewer;
  const signOut = useSignOut();
  if (!viewer?.name) return null;
  const trigger = <IconButton icon={CircleUser} label={`Signed in as ${viewer.name}`} />;
  return (
    <Popover label="Account" align="end" trigger={trigger} className="w-64 gap-1 p-2">
      <p className="px-2.5 py-1 font-medium wrap-anywhere">
        {viewer.name} {viewer.isAdmin && <Tag>admin</Tag>}
      </p>
      <PopoverClose asChild>
        <Link href="/access" prefetch={false} className={buttonClass('ghost')}>
          <ShieldCheck />
          My access
        </Link>
      </PopoverClose>
      {viewer.canSignOut && (
        <Button variant="ghost" aria-busy={signOut.isPending} onClick={() => signOut.mutate()}>
          <LogOut />
          Sign out
        </Button>
      )}
      {signOut.error && (
        <p role="alert" className="px-2.5 text-xs text-bad">
          {signOut.error.message}
        </p>
      )}
    </Popover>
  );
}
