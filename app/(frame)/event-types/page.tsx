import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EventTypesScreen } from '@/components/event-types/event-types-screen';

export const metadata: Metadata = { title: 'Event types' };

export default function EventTypesPage(): ReactNode {
  return <EventTypesScreen />;
}
