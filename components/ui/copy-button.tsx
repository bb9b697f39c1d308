import { Check, CircleAlert, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { IconButton } from './button';

const OUTCOME_SHOWN_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [outcome, setOutcome] = useState<'copied' | 'refused'>();

  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), OUTCOME_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('copied');
    } catch {
      // A page served over plain HTTP from another host has no clipboard.
      setOutcome('refused');
    }
  }

  const looks = {
    ready: { icon: Copy, label },
    copied: { icon: Check, label: 'Copied' },
    refused: { icon: CircleAlert, label: 'The browser refused to copy' },
  };
  return <IconButton {...looks[outcome ?? 'ready']} onClick={copy} />;
}
