interface TextChange {
  from: number;
  to: number;
  insert: string;
}

/** How far to look for the place at which two texts agree again. */
const LOOKAHEAD_LINES = 60;

function nextAgreement(before: string[], after: string[], left: number, right: number) {
  for (let distance = 1; distance <= LOOKAHEAD_LINES; distance++) {
    for (let removed = 0; removed <= distance; removed++) {
      const line = before[left + removed];
      const added = distance - removed;
      if (line !== undefined && line === after[right + added]) return { removed, added };
    }
  }
  const half = LOOKAHEAD_LINES / 2;
  return { removed: half, added: half };
}

/**
 * Edits that turn one text into another and leave most equal lines alone, so that a reader's scroll
 * position and selection survive. They are exact, though not always the fewest.
 */
export function lineChanges(beforeText: string, afterText: string): TextChange[] {
  const before = beforeText.split(/(?<=\n)/);
  const after = afterText.split(/(?<=\n)/);
  const changes: TextChange[] = [];
  let left = 0;
  let right = 0;
  let from = 0;
  while (left < before.length || right < after.length) {
    if (before[left] === after[right]) {
      from += before[left++]?.length ?? 0;
      right++;
      continue;
    }
    const { removed, added } = nextAgreement(before, after, left, right);
    const to = from + before.slice(left, (left += removed)).join('').length;
    changes.push({ from, to, insert: after.slice(right, (right += added)).join('') });
    from = to;
  }
  return changes;
}
