export interface Condition {
  type?: string;
  status?: string;
  reason?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export interface WithConditions {
  status?: { conditions?: Condition[] };
}

export function conditionOf(object: WithConditions, type: string): Condition | undefined {
  const conditions = object.status?.conditions;
  if (!Array.isArray(conditions)) return undefined;
  for (const condition of conditions) if (condition?.type === type) return condition;
  return undefined;
}

/** The condition of that type, if its status is True. */
export function trueCondition(object: WithConditions, type: string): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'True' ? condition : undefined;
}

/** The condition of that type, if its status is False. */
export function falseCondition(object: WithConditions, type: string): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'False' ? condition : undefined;
}

/** Whether the status describes an earlier spec than the present one. */
export function isUnobserved(object: {
  metadata?: { generation?: number };
  status?: { observedGeneration?: number };
}): boolean {
  return (object.status?.observedGeneration ?? 0) < (object.metadata?.generation ?? 0);
}
