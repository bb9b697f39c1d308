import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { InterpretersScreen } from '@/components/interpreters/interpreters-screen';

export const metadata: Metadata = { title: 'Interpreters' };

export default function InterpretersPage(): ReactNode {
  return <InterpretersScreen />;
}
