import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SignInScreen } from '@/components/signin/signin-screen';
import { getRuntime } from '@/lib/runtime/singleton';

export const metadata: Metadata = { title: 'Sign in' };

interface Props {
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export default async function SignInPage({ searchParams }: Props): Promise<ReactNode> {
  const { next, failed, ended } = await searchParams;
  return (
    <SignInScreen
      auth={getRuntime().auth.mode}
      next={typeof next === 'string' ? next : '/'}
      failed={String(failed)}
      hasEnded={ended !== undefined}
    />
  );
}
