export const AUDIT_TYPES = ['write', 'reveal'] as const;
