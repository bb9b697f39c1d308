import { useMutation } from '@tanstack/react-query';
import { Bell, BellOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { postJson } from '@/components/data/http';
import { Button, IconButton } from '@/components/ui/button';
import { formatClock } from '@/components/ui/format';
import { Popover } from '@/components/ui/popover';
import type { Problem } from '@/lib/api/features/overview';

const SPANS = { '1 hour': 60, '8 hours': 480, '1 day': 1440, '1 week': 10_080 };

export function MuteButton({ problem: { key, mutedUntil } }: { problem: Problem }): ReactNode {
  const [open, setOpen] = useState(false);
  const { mutate, error } = useMutation({
    mutationFn: async (minutes: number) =>
      (await postJson('/api/overview/mutes', { key, minutes })).text(),
    onSuccess: () => setOpen(false),
    onError: () => setOpen(true),
  });
  const label = mutedUntil ? `Muted until ${formatClock(mutedUntil, false)}` : 'Mute';
  const trigger = <IconButton icon={mutedUntil ? BellOff : Bell} label={label} />;
  return (
    <Popover
      label="Mute"
      trigger={trigger}
      align="end"
      state={{ open, onOpenChange: setOpen }}
      className="w-48 p-1"
    >
      {mutedUntil && (
        <Button variant="ghost" onClick={() => mutate(0)}>
          Unmute
        </Button>
      )}
      {Object.entries(SPANS).map(([span, minutes]) => (
        <Button key={span} variant="ghost" onClick={() => mutate(minutes)}>
          Mute for {span}
        </Button>
      ))}
      {error && (
        <p role="alert" className="p-2 text-bad">
          {error.message}
        </p>
      )}
    </Popover>
  );
}
