import { lazy } from 'react';

/* CodeMirror loads when one of these is first drawn, so each needs a Suspense above it. */

export const YamlEditor = lazy(() => import('./yaml-editor'));
export const DiffView = lazy(() => import('./diff-view'));
export const YamlView = lazy(async () => ({
  default: (await import('./yaml-view')).YamlView,
}));
