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
      <head>
        {/* Next.js drops its own link during a navigation, and the browser then tries favicon.ico. */}
        <link rel="icon" href="/icon.svg" type="image/svg+xml" />
      </head>
      <body>{children}</body>
    </html>
  );
}
