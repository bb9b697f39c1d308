import { useEffect } from 'react';
import { hasControls, showControls } from '@/lib/kube/controls';

/** An editor shows control characters itself, and would treat a change to its text as an edit. */
const LEFT_ALONE = '.cm-content, textarea, script, style';

function reveal(node: Node): void {
  const text = node.textContent ?? '';
  if (!hasControls(text)) return;
  if (node.nodeType !== Node.TEXT_NODE) return node.childNodes.forEach(reveal);
  if (node.parentElement?.closest(LEFT_ALONE)) return;
  node.nodeValue = showControls(text.replaceAll('\r\n', '\n'));
}

/**
 * Escapes control and bidirectional characters anywhere on the page before it is painted, since one
 * in a name could reverse the rest of a sentence. Doing it in the DOM means that no component can
 * forget to, and that links and writes still use the original data. React never reads its text
 * back.
 */
export function useVisibleControls(): void {
  useEffect(() => {
    const observer = new MutationObserver((records) => {
      for (const { type, target, addedNodes } of records) {
        if (type === 'characterData') reveal(target);
        else addedNodes.forEach(reveal);
      }
    });
    const root = document.documentElement;
    reveal(root);
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    return () => observer.disconnect();
  }, []);
}
