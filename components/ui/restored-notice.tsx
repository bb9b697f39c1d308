import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { Notice } from './notice';

/** Says that an editor opened on a draft that the browser had kept. */
export function RestoredNotice({ onStartOver }: { onStartOver: () => void }): ReactNode {
  return (
    <Notice icon={History} tone="accent" action={<Button onClick={onStartOver}>Start over</Button>}>
      Your unsaved draft is back.
    </Notice>
  );
}
