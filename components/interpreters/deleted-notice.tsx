import { Trash2, X } from 'lucide-react';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass, IconButton } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { workbenchHref } from './links';

/** Offers to restore a rule that was just deleted, and so is no longer in the list. */
export function DeletedNotice({ rules }: { rules: InterpreterInfo[] }): ReactNode {
  const [scope] = useScope();
  const [rule, setRule] = useQueryState('deleted');
  if (!rule || rules.some(({ name }) => name === rule)) return null;
  const action = (
    <>
      <Link href={workbenchHref({ rule }, scope)} prefetch={false} className={buttonClass()}>
        Bring it back…
      </Link>
      <IconButton icon={X} label="Dismiss" onClick={() => void setRule(null)} />
    </>
  );
  return (
    <Notice icon={Trash2} action={action}>
      <strong className="font-semibold">{rule}</strong> was deleted.
    </Notice>
  );
}
