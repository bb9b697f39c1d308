'use client';

import type { ReactNode } from 'react';
import { ObjectComparison } from './object-comparison';
import { ReleasesView } from './releases-view';
import { useFleetObject } from './use-fleet-object';

/** Shows the release grid, or the comparison of one object if the URL names one. */
export function CompareScreen(): ReactNode {
  const object = useFleetObject();
  if (!object) return <ReleasesView />;
  return <ObjectComparison key={JSON.stringify(object)} object={object} />;
}
