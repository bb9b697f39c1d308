import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { WorkbenchScreen } from '@/components/workbench/workbench-screen';

export const metadata: Metadata = { title: 'Workbench' };

export default function WorkbenchPage(): ReactNode {
  return <WorkbenchScreen />;
}
