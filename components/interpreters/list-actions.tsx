import { Download, Plus, Upload } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useIsAdmin } from '@/components/fleet/admin-only';
import { useScope } from '@/components/fleet/use-scope';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button, buttonClass } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { ImportDialog } from './import-dialog';
import { exportUrl, workbenchHref } from './links';

export function ListActions({ list }: { list: InterpreterList | undefined }): ReactNode {
  const router = useRouter();
  const [scope] = useScope();
  const [isImporting, setImporting] = useState(false);
  const isAdmin = useIsAdmin();
  const newHref = workbenchHref({}, scope);
  const hasRules = Boolean(list?.items.length);

  useOfferCommands([
    { id: 'new-rule', title: 'New rule', icon: Plus, run: () => router.push(newHref) },
    { id: 'import-rules', title: 'Import rules', icon: Upload, run: () => setImporting(true) },
  ]);

  return (
    <>
      <Button variant="ghost" disabled={!list || !isAdmin} onClick={() => setImporting(true)}>
        <Upload />
        Import
      </Button>
      <DownloadLink
        href={hasRules ? exportUrl() : undefined}
        title="Export every rule as YAML"
        variant="ghost"
        className="mr-1"
      >
        <Download />
        Export
      </DownloadLink>
      <Link href={newHref} prefetch={false} className={buttonClass('primary')}>
        <Plus />
        New rule
      </Link>
      {isImporting && list && <ImportDialog list={list} onClose={() => setImporting(false)} />}
    </>
  );
}
