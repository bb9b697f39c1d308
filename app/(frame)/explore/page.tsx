import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ExploreScreen } from '@/components/explore/explore-screen';

export const metadata: Metadata = { title: 'Explore' };

export default function ExplorePage(): ReactNode {
  return <ExploreScreen />;
}
