import type { ReactNode } from 'react';
import { Frame } from '@/components/frame/frame';

export default function FrameLayout({ children }: { children: ReactNode }): ReactNode {
  return <Frame>{children}</Frame>;
}
