import { TRIAL_SOURCE_KIND } from '@/lib/demo/catalogue/source-kinds';
import type { Identity } from '@/lib/demo/objects/metadata';
import { cyclic } from '@/lib/demo/random';
import { installKind } from '@/lib/demo/world/custom-kinds';
import type { Site } from '@/lib/demo/world/site';
import type { Scene } from './scene';

const FIRST_AT = 10;
const APART_SECONDS = 5;
const LASTS_SECONDS = 30;
const EVERY_SECONDS = 60;

/** A kind of event source is installed in both staging clusters and one in production, then removed. */
export const sourceTrial: Scene = (worlds) => {
  const sites = [...new Set([3, 4, 0].map((index) => cyclic(worlds, index).site))];
  const installed = new Map<Site, Identity>();

  return (second) => {
    sites.forEach((site, place) => {
      const elapsed = (second % EVERY_SECONDS) - FIRST_AT - place * APART_SECONDS;
      if (elapsed === 0) installed.set(site, installKind(site, TRIAL_SOURCE_KIND, site.now()));
      const definition = installed.get(site);
      if (definition && elapsed === LASTS_SECONDS) site.remove(definition);
    });
  };
};
