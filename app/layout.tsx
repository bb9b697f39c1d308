import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './globals.css';
import type { Metadata } from 'next';
import type { ReactNode } from 'react';

/** Each response has its own script nonce, which a prerendered page could not carry. */
export const dynamic = 'force-dynamic';

export const metadata: Metadata = { title: { default: 'Fleetglass', template: '%s · Fleetglass' } };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
