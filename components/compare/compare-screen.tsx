'use client';

import type { ReactNode } from 'react';
import { ObjectComparison } from './object-comparison';
import { ReleasesView } from './releases-view';
import { useSubject } from './use-subject';

/** Shows the release grid, or the comparison of one object if the URL names one. */
export function CompareScreen(): ReactNode {
  const subject = useSubject();
  if (!subject) return <ReleasesView />;
  return <ObjectComparison key={JSON.stringify(subject)} subject={subject} />;
}
