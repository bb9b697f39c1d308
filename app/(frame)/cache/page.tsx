import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CacheScreen } from '@/components/cache/cache-screen';

export const metadata: Metadata = { title: 'Cache' };

export default function CachePage(): ReactNode {
  return <CacheScreen />;
}
