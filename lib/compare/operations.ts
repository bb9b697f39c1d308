import {
  type CompareRequest,
  compareOnceRequest,
  compareRequest,
} from '@/lib/api/features/compare';
import { releasesRequest } from '@/lib/api/features/releases';
import { type Services, operation } from '@/lib/operations/operation';
import { readPart } from '@/lib/scatter/scatter-gather';
import { comparisonOf } from './compare';
import { type PartRequest, autoscaledIn, comparePart } from './part';
import { readReleases, RELEASE_PARTS } from './releases/grid';
export const compare = operation({
  summary: 'One object across clusters, grouped into identical variants.',
  input: compareOnceRequest,
  isShared: true,
  parts: {
    autoscaled: readPart((request: CompareRequest, { permissions }, { readers }: Services) =>
      autoscaledIn(readers, request, permissions),
    ),
    copies: readPart((request: PartRequest, { permissions }, { readers }: Services) =>
      comparePart(readers, request, permissions),
    ),
  },
  async run(request, { ask, caller }, { readers: { clock } }) {
    const deadline = clock.now() + request.wait * 1000;
    const autoscaled = (await ask.autoscaled(request, caller)).parts.flat();
    const asked = { ...request, autoscaled, wait: Math.max(0, deadline - clock.now()) / 1000 };
    return comparisonOf(await ask.copies(asked, caller), asked);
  },
  topic: { input: compareRequest },
});

export const releases = operation({
  summary: 'Workloads by clusters, laggards first.',
  input: releasesRequest,
  isShared: true,
  parts: RELEASE_PARTS,
  run: readReleases,
  topic: {},
});
