import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { ResourcesScreen } from '@/components/resources/resources-screen';

interface Props {
  params: Promise<{ kind: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).kind };
}

export default async function ResourcesPage({ params }: Props): Promise<ReactNode> {
  const { kind } = await params;
  return <ResourcesScreen key={kind} kindName={kind} />;
}
