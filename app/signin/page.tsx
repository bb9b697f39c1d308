import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SignInScreen } from '@/components/signin/signin-screen';

export const metadata: Metadata = { title: 'Sign in' };

interface Props {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export default async function SignInPage({ searchParams }: Props): Promise<ReactNode> {
  const { next, failed } = await searchParams;
  return <SignInScreen next={typeof next === 'string' ? next : '/'} failed={failed === '1'} />;
}
