import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { getText, urlOf } from '@/components/data/http';
import { CopyButton } from '@/components/ui/copy-button';
import { parseLosslessJson } from '@/lib/kube/json';
import { toYaml } from '@/lib/yaml/writer';

/** Shows a deleted object's last state, without the fields that history does not store. */
export default function DeletedObject({ id }: { id: number }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['deleted-object', id],
    async queryFn({ signal }) {
      const text = await getText(urlOf('/api/changes/object', { id }), signal);
      return toYaml((parseLosslessJson(text) as { object: unknown }).object);
    },
    staleTime: Infinity,
  });
  if (error) return <p role="alert">{error.message}</p>;
  if (!data) return null;
  return (
    <div className="relative rounded-md border bg-canvas">
      <pre
        tabIndex={0}
        role="group"
        aria-label="The object as it last was"
        className="max-h-96 overflow-auto p-3 text-xs"
      >
        {data}
      </pre>
      <div className="absolute top-1 right-3">
        <CopyButton text={data} label="Copy the YAML" />
      </div>
    </div>
  );
}
