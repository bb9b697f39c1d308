import { Bookmark, Users, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SIDEBAR_CONTROL, SidebarHeading, SidebarLink } from '@/components/frame/sidebar-link';
import { Button, IconButton } from '@/components/ui/button';
import { ignoreRepeatedClick } from '@/components/ui/modal';
import type { SavedView } from '@/lib/api/features/saved-views';
import { useDeleteView, useSavedViews, useSaveView, viewHref } from './use-saved-views';

export function SidebarViews(): ReactNode {
  const views = useSavedViews();
  const remove = useDeleteView();
  const restore = useSaveView();
  const [deleted, setDeleted] = useState<SavedView>();
  const error = remove.error ?? restore.error;
  // Undoing must not replace a view that has taken the name since.
  const canUndo = deleted && !views.some(({ name, owner }) => !owner && name === deleted.name);
  if (views.length === 0 && !deleted) return null;
  return (
    <>
      <SidebarHeading>Saved views</SidebarHeading>
      <ul aria-label="Saved views" onClickCapture={ignoreRepeatedClick}>
        {views.map(({ name, path, shared, owner }) => (
          <SidebarLink
            key={JSON.stringify([owner, name])}
            href={viewHref(path)}
            title={name}
            hint={shared ? `${name}, shared by ${owner ?? 'you'}` : name}
            icon={shared ? Users : Bookmark}
            current={false}
          >
            {!owner && (
              <IconButton
                icon={X}
                label={`Delete the view ${name}`}
                onClick={() =>
                  remove.mutate(name, { onSuccess: () => setDeleted({ name, path, shared }) })
                }
                className={SIDEBAR_CONTROL}
              />
            )}
          </SidebarLink>
        ))}
      </ul>
      {canUndo && (
        <p role="status" className="flex items-center justify-between pl-2 text-xs text-muted">
          <span className="truncate">Deleted {deleted.name}</span>
          <Button
            variant="ghost"
            onClick={() => restore.mutate(deleted, { onSuccess: () => setDeleted(undefined) })}
          >
            Undo
          </Button>
        </p>
      )}
      {error && (
        <p role="alert" className="px-2 text-xs text-bad">
          {error.message}
        </p>
      )}
    </>
  );
}
