import type { ControllerDefinition } from '@/lib/controllers/definition';

const LABEL = 'fleetglass.io/track';

/** It only pins its kind, because the interpreter evaluates every object that is cached. */
export const tracking: ControllerDefinition = {
  name: 'tracking',
  description: `Keeps a kind cached and evaluated if it has an interpreter rule, or its CRD has the label ${LABEL}=true.`,
  wants: ({ labels, hasRule }) => hasRule || labels[LABEL] === 'true',
};
