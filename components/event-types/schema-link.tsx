import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';

/** Whoever may edit a CRD writes this text, so only a web address becomes a link. */
export function SchemaLink({ schema }: { schema: string }): ReactNode {
  if (!/^https?:\/\//i.test(schema) || !URL.canParse(schema)) return schema;
  return (
    <a href={schema} target="_blank" rel="noreferrer" className="link">
      {schema}
      <ExternalLink className="mb-0.5 ml-1 inline size-3!" />
    </a>
  );
}
