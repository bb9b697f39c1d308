import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';

/** Anyone who may edit a CRD controls this text, so only an HTTP or HTTPS URL becomes a link. */
export function SchemaLink({ schema }: { schema: string }): ReactNode {
  if (!/^https?:\/\//i.test(schema) || !URL.canParse(schema)) return schema;
  return (
    <a href={schema} target="_blank" rel="noreferrer" className="link">
      {schema}
      <ExternalLink className="mb-0.5 ml-1 inline size-3!" />
    </a>
  );
}
