import type { ControllerDefinition } from '@/lib/controllers/definition';
import { readRegistryAnnotation } from './annotation';
import { deriveEventTypes } from './derive';
import { EVENT_TYPES, writeEventTypes } from './write';

const LABEL = 'duck.knative.dev/source';

export const eventSource: ControllerDefinition = {
  name: 'event-source',
  description: `Derives event types from the objects of a CRD that has the label ${LABEL}=true.`,
  wants: ({ labels }) => labels[LABEL] === 'true',
  owns: (settings) => (settings.writeEventTypes ? EVENT_TYPES : undefined),
  check: (annotations) => readRegistryAnnotation(annotations).problem,

  async reconcile(key, { get, publish, served, crd, owned }) {
    const source = await get(key);
    const { entries } = readRegistryAnnotation(crd.annotations);
    const types = source ? deriveEventTypes(source, served, entries) : [];
    publish(key, types);
    // The garbage collector removes what a deleted source owns, and must not be raced.
    if (!source || source.metadata.deletionTimestamp || !owned || !served.namespaced) return;
    await writeEventTypes(source, types, { served, crd, owned });
  },
};
