import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { parseQuery } from '@/lib/formats/query-syntax';
import { ParseError } from '@/lib/kube/parse-error';

export type CommitQuery = (q: string, history: 'push' | 'replace') => void;

const TYPING_PAUSE_MS = 150;

/** True for text such as `ns:`, which is not an error while the user may still type the value. */
function isUnfinished(text: string): boolean {
  try {
    parseQuery(text);
    return false;
  } catch (error) {
    return error instanceof ParseError && error.position >= text.length;
  }
}

interface Draft {
  text: string;
  /** A text that is held is not committed at a pause, but only by `finish`. */
  setText: (text: string, isHeld?: boolean) => void;
  /** Commits the text as it is. Whatever is typed next makes a new entry in the history. */
  finish: () => void;
}

/**
 * Holds the text being typed, and commits it at each pause. All commits until `finish` share one
 * history entry.
 */
export function useQueryDraft(q: string, onCommit: CommitQuery): Draft {
  const [text, setText] = useState(q);
  const [isHeld, setHeld] = useState(false);
  const [seen, setSeen] = useState(q);
  const [sent, setSent] = useState<string | null>(null);
  const lastCommitted = useRef<string | null>(null);

  if (q !== seen) {
    setSeen(q);
    setSent(null);
    if (q !== sent) setText(q);
  }

  function commit() {
    const next = text.trim();
    if (next === q.trim()) return;
    setSent(next);
    onCommit(next, lastCommitted.current === q ? 'replace' : 'push');
    lastCommitted.current = next;
  }

  const commitAfterPause = useEffectEvent(commit);
  useEffect(() => {
    if (isHeld || isUnfinished(text)) return;
    const timer = setTimeout(() => commitAfterPause(), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, isHeld]);

  function finish() {
    commit();
    lastCommitted.current = null;
  }
  function edit(next: string, holds = false) {
    setText(next);
    setHeld(holds);
  }
  return { text, setText: edit, finish };
}
