import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ApplyScreen } from '@/components/apply/apply-screen';

export const metadata: Metadata = { title: 'Apply' };

export default function ApplyPage(): ReactNode {
  return <ApplyScreen />;
}
