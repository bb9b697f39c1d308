import type { ReactNode } from 'react';

export function Logo({ className }: { className: string }): ReactNode {
  return (
    <svg viewBox="0 0 32 32" className={className} aria-hidden>
      <rect width="32" height="32" rx="8" fill="#4b50d2" />
      <g fill="none" stroke="#fff" strokeWidth="2.4" strokeLinecap="round">
        <circle cx="15" cy="15" r="8.5" />
        <path d="m21.5 21.5 4 4M11.5 13h7M11.5 17.2h4" />
      </g>
    </svg>
  );
}
