import { Files, FolderOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/button';
import { FileButton } from '@/components/ui/file-button';
import { countOf } from '@/components/ui/format';
import { Modal, ModalFooter } from '@/components/ui/modal';
import type { InterpreterList } from '@/lib/api/features/interpreters';
import { EarlierImports } from './earlier-imports';
import { WriteWarning } from './home-notices';
import { ImportReportView } from './import-report';
import { useImport } from './use-import';

export function ImportDialog({
  list,
  onClose,
}: {
  list: InterpreterList;
  onClose: () => void;
}): ReactNode {
  const { home } = list;
  const { report, isBusy, error, plan, write, reset } = useImport();
  const [text, setText] = useState('');
  const writes = report?.items.filter(({ action }) => action === 'add' || action === 'replace');

  // One button leads through every step, and so keeps the focus.
  const next = !report
    ? { title: 'Check the text', run: () => plan(text), isReady: text.trim() !== '' }
    : report.written
      ? { title: 'Done', run: onClose, isReady: true }
      : {
          title: `Import ${countOf(writes?.length ?? 0, 'rule')}`,
          run: write,
          isReady: Boolean(writes?.length) && !home.refusal,
        };

  return (
    <Modal title="Import rules" onClose={onClose} className="max-w-3xl">
      {report ? (
        <ImportReportView report={report} />
      ) : (
        <div className="flex min-h-0 flex-col gap-3 overflow-auto p-4">
          <p className="text-muted">
            Karmada’s customizations as YAML, an <code className="text-xs">argocd-cm</code>{' '}
            ConfigMap, or a folder in either project’s layout. You see what would change before
            anything is written.
          </p>
          <div className="flex gap-2">
            <FileButton onPick={plan}>
              <Files />
              Choose files
            </FileButton>
            <FileButton onPick={plan} takesFolder>
              <FolderOpen />
              Choose a folder
            </FileButton>
          </div>
          <textarea
            aria-label="YAML to import"
            placeholder="Or paste YAML here"
            spellCheck={false}
            value={text}
            onChange={({ target }) => setText(target.value)}
            className="field h-56! shrink-0 resize-none py-2 font-mono text-xs"
          />
          <EarlierImports list={list} />
        </div>
      )}
      {report && !report.written && <WriteWarning home={home} />}
      <ModalFooter error={error}>
        {isBusy && (
          <span role="status" className="text-muted">
            {report ? 'Writing…' : 'Checking…'}
          </span>
        )}
        {report && !report.written && (
          <Button disabled={isBusy} onClick={reset}>
            Back
          </Button>
        )}
        <Button
          variant="primary"
          disabled={!next.isReady}
          aria-busy={isBusy}
          onClick={() => isBusy || next.run()}
        >
          {next.title}
        </Button>
      </ModalFooter>
    </Modal>
  );
}
