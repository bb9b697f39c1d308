import { useState } from 'react';
import type { Purpose } from '@/lib/api/features/interpreter-operations';
import type { TrialParameters } from '@/lib/api/features/interpreters';
import { valueAt } from '@/lib/kube/object';
import { documentsIn, objectText } from './object-text';
import type { Sample } from './use-sample';

interface Shape {
  title: string;
  /** The text to show until it is edited. */
  initial: (sample: Sample) => string;
  parameters: (text: string) => Partial<TrialParameters>;
  /** The script's second argument. */
  value: (text: string) => unknown;
}

const SHAPES: Partial<Record<Purpose, Shape>> = {
  Retain: {
    title: 'Observed in the member cluster',
    initial: ({ text }) => text,
    parameters: (observed) => ({ observed }),
    value: (text) => documentsIn(text)[0],
  },
  ReviseReplica: {
    title: 'Desired replicas',
    initial: () => '5',
    parameters: (text) => ({ replicas: Number(text) }),
    value: Number,
  },
  AggregateStatus: {
    title: 'Status items',
    initial: ({ value }) => {
      const status = valueAt(value, 'status');
      const clusters = ['member-1', 'member-2'];
      return objectText(clusters.map((clusterName) => ({ clusterName, applied: true, status })));
    },
    parameters: (statusItems) => ({ statusItems }),
    value: (text) => documentsIn(text).flat(),
  },
};

export interface ExtraInput {
  title: string;
  text: string;
  isEdited: boolean;
  /** Null resets the text to the one derived from the object. */
  setText: (text: string | null) => void;
  parameters: Partial<TrialParameters>;
  getValue: () => unknown;
}

/** The operation's second argument, if it has one. Each operation keeps its own text. */
export function useExtraInput(purpose: Purpose, sample: Sample): ExtraInput | null {
  const [edits, setEdits] = useState<Partial<Record<Purpose, string | null>>>({});
  const shape = SHAPES[purpose];
  if (!shape) return null;
  const text = edits[purpose] ?? shape.initial(sample);
  return {
    title: shape.title,
    text,
    isEdited: typeof edits[purpose] === 'string',
    setText: (next) => setEdits({ ...edits, [purpose]: next }),
    parameters: shape.parameters(text),
    getValue: () => shape.value(text),
  };
}
