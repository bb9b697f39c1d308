import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ControllersScreen } from '@/components/controllers/controllers-screen';

export const metadata: Metadata = { title: 'Controllers' };

export default function ControllersPage(): ReactNode {
  return <ControllersScreen />;
}
