import type { ReactNode } from 'react';
import { ActionDialogProvider } from '@/components/actions/use-action-dialog';
import { Frame } from '@/components/frame/frame';

export default function FrameLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Frame>
      <ActionDialogProvider>{children}</ActionDialogProvider>
    </Frame>
  );
}
