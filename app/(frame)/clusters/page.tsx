import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ClustersScreen } from '@/components/clusters/clusters-screen';

export const metadata: Metadata = { title: 'Clusters' };

export default function ClustersPage(): ReactNode {
  return <ClustersScreen />;
}
