import { adminHandler } from '@/app/api/handler';
import { importRequest, removeImportRequest } from '@/lib/api/interpreter-requests';

const DEED = { via: 'api', kind: 'interpreters' } as const;

/** Plans or writes an import of rules. */
export const POST = adminHandler(importRequest, ({ runtime, input, caller }) => {
  const act = () => runtime.importRules(input);
  return input.write ? runtime.audit.track(caller, { ...DEED, action: 'import' }, act) : act();
});

/** Removes an import: deletes the rules that it added, and puts back those that it replaced. */
export const DELETE = adminHandler(removeImportRequest, ({ runtime, input: { id }, caller }) =>
  runtime.audit.track(caller, { ...DEED, action: 'delete', detail: `The import of ${id}.` }, () =>
    runtime.removeImport(id),
  ),
);
