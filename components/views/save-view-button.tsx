import { Bookmark } from 'lucide-react';
import { type FormEvent, type ReactNode, useState } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button, IconButton } from '@/components/ui/button';
import { Popover } from '@/components/ui/popover';
import { useSavedViews, useSaveView } from './use-saved-views';

/** Saves the page's URL under a name, which then appears in the sidebar and the palette. */
export function SaveViewButton(): ReactNode {
  const [open, setOpen] = useState(false);
  useOfferCommands([
    { id: 'save-view', title: 'Save this view', icon: Bookmark, run: () => setOpen(true) },
  ]);
  return (
    <Popover
      label="Save this view"
      trigger={<IconButton icon={Bookmark} label="Save this view" />}
      align="end"
      state={{ open, onOpenChange: setOpen }}
      className="w-80"
    >
      <SaveForm onDone={() => setOpen(false)} />
    </Popover>
  );
}

function SaveForm({ onDone }: { onDone: () => void }) {
  const [name, setName] = useState('');
  const [shared, setShared] = useState(false);
  const isTeam = Boolean(useFleet()?.viewer.name);
  const save = useSaveView();
  const isTaken = useSavedViews().some((view) => !view.owner && view.name === name.trim());

  function submit(event: FormEvent) {
    event.preventDefault();
    const path = location.pathname + location.search;
    save.mutate({ name, path, ...(shared && { shared }) }, { onSuccess: onDone });
  }

  return (
    <form onSubmit={submit} className="grid gap-2 p-3">
      <div className="flex gap-2">
        <input
          aria-label="The view's name"
          placeholder="A name for this view"
          maxLength={100}
          value={name}
          onChange={({ target }) => setName(target.value)}
          className="field flex-1"
        />
        <Button type="submit" variant="primary" disabled={name.trim() === '' || save.isPending}>
          {isTaken ? 'Replace' : 'Save'}
        </Button>
      </div>
      {isTeam && (
        <label className="flex items-center gap-2 text-muted">
          <input
            type="checkbox"
            checked={shared}
            onChange={({ target }) => setShared(target.checked)}
          />
          Share it. Others see it with their own permissions.
        </label>
      )}
      {save.error && (
        <p role="alert" className="text-bad">
          {save.error.message}
        </p>
      )}
    </form>
  );
}
