import { yaml } from '@codemirror/lang-yaml';
import { Prec } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import clsx from 'clsx';
import { CopyPlus, EyeOff, Files, LoaderCircle } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { isSettled } from '@/components/actions/lines';
import { useActionFlow } from '@/components/actions/use-action-flow';
import { useEditDraft } from '@/components/actions/use-edit-draft';
import { FleetObjectPicker } from '@/components/compare/fleet-object-picker';
import type { FleetObject } from '@/components/compare/links';
import { markMistake, problemLine } from '@/components/editor/problem-line';
import { useEditor } from '@/components/editor/use-editor';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { useLeavePrompt } from '@/components/hooks/use-leave-prompt';
import { Button } from '@/components/ui/button';
import { FileButton } from '@/components/ui/file-button';
import { countOf } from '@/components/ui/format';
import { Notice, RestoredNotice } from '@/components/ui/notice';
import { ScreenBar } from '@/components/ui/screen-bar';
import { isApiError } from '@/lib/api/errors';
import { isSecretManifest } from '@/lib/kube/secrets/secret-manifest';
import { EMPTY_VALUE } from '@/lib/yaml/draft';
import { ClusterChooser } from './cluster-chooser';
import { copyHref } from './links';
import { joined, readFiles, TemplateMenu } from './manifest-sources';
import { ReviewDialog } from './review-dialog';
import { useApplyView } from './use-apply-view';

/** The object that the manifest began as a copy of. */
export interface Source {
  object: FleetObject;
  cluster: string;
  manifest: string;
}

/** A browser stores about five million characters for a site, which the other drafts share. */
const LONGEST_STORED = 1_000_000;

export default function Composer({
  draftKey,
  source,
}: {
  draftKey: string;
  source?: Source;
}): ReactNode {
  const [scope] = useScope();
  const [{ to, ns, alike, ignore }, setView] = useApplyView();
  const flow = useActionFlow([]);
  const base = source?.manifest ?? '';
  const [stored, store] = useEditDraft(draftKey);
  const [isRestored, setIsRestored] = useState(stored !== undefined);
  const [text, setText] = useState(stored?.draft ?? base);
  const [applied, setApplied] = useState(base);
  const [inputError, setInputError] = useState<Error>();
  const [isDropping, setIsDropping] = useState(false);
  const [hasSecret, setHasSecret] = useState(() => isSecretManifest(text));
  useLeavePrompt(text !== applied && text !== base && stored?.draft !== text);

  function change(draft: string) {
    setText(draft);
    setInputError(undefined);
    // A dry run that is under way, or its error, is of the text before this change.
    if (flow.error || flow.phase === 'checking') flow.back();
    const isSecret = isSecretManifest(draft);
    setHasSecret(isSecret);
    const mayStore = draft !== base && draft.length <= LONGEST_STORED && !isSecret;
    store(mayStore ? { base: '', draft } : undefined);
  }

  const form = useRef<HTMLFormElement>(null);
  const parent = useRef<HTMLDivElement>(null);
  const view = useEditor(parent, { label: 'Manifest', text, onChange: change }, () => [
    yaml(),
    problemLine,
    placeholder('Paste YAML or JSON, or drop files here'),
    // The page reads dropped files, in whatever encoding they are.
    EditorView.domEventHandlers({
      drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length),
    }),
    Prec.highest(
      keymap.of([{ key: 'Mod-Enter', run: () => (form.current?.requestSubmit(), true) }]),
    ),
  ]);
  useEffect(() => {
    if (view.current && isApiError(flow.error)) markMistake(view.current, flow.error.detail);
  }, [view, flow.error]);

  /** Appends documents and scrolls to them, so that they are not applied unseen. */
  function add(more: string) {
    const { doc } = view.current!.state;
    const old = doc.toString();
    const from = old.trim() ? doc.length : 0;
    view.current!.dispatch({
      changes: { from, to: doc.length, insert: joined([old, more]).slice(from) },
      effects: EditorView.scrollIntoView(from, { y: 'start', yMargin: 48 }),
    });
  }
  const addFiles = (files: File[]) => void readFiles(files).then(add, setInputError);

  function submit() {
    if (!text.trim())
      return setInputError(new Error('Paste a manifest, or start from a template.'));
    if (to.length === 0) return setInputError(new Error('Choose at least one cluster.'));
    setInputError(undefined);
    // Other clusters would all join the last wave of the plan, and so not wait for each other.
    if (flow.action?.type === 'apply' && flow.action.clusters.join() !== to.join())
      flow.amend({ plan: undefined });
    flow.check(
      {
        type: 'apply',
        manifest: text,
        clusters: to,
        namespace: ns.trim() || undefined,
        reportDrift: alike,
      },
      [],
    );
  }

  const isApplied = flow.phase === 'ended' && flow.lines.every(isSettled);
  const forgetDraft = useEffectEvent(() => store());
  useEffect(() => {
    if (isApplied) forgetDraft();
  }, [isApplied]);

  function closeReview() {
    if (isApplied) {
      setApplied(text);
      setIsRestored(false);
    }
    flow.back();
  }

  const isInReview = flow.lines.length > 0;
  const isChecking = flow.phase === 'checking' && !isInReview;
  const error = inputError ?? (isInReview ? undefined : flow.error);
  return (
    <>
      <ScreenBar title="Apply">
        <span className="flex-1 max-sm:hidden" />
        <TemplateMenu onChoose={add} />
        <FleetObjectPicker
          object={null}
          prompt="Copy an object"
          hrefOf={(object) => copyHref(scope, object, '', to)}
        />
        <FileButton onPick={addFiles}>
          <Files />
          Add files
        </FileButton>
      </ScreenBar>
      {source && (
        <Notice icon={CopyPlus}>
          A copy of{' '}
          <Link
            href={objectHref(
              source.object.kind,
              { ...source.object, cluster: source.cluster },
              scope,
            )}
            prefetch={false}
            className="link underline"
          >
            {source.object.name} in {source.cluster}
          </Link>
          , without its status and the fields that its cluster filled in.
          {ignore.length > 0 && ` It also leaves out what Compare ignored: ${ignore.join(', ')}.`}
          {alike &&
            ' An apply does not remove fields that others have set, so the dry run says what would still differ.'}
        </Notice>
      )}
      {isRestored && (
        <RestoredNotice
          onStartOver={() => {
            change(base);
            setIsRestored(false);
          }}
        />
      )}
      {hasSecret && (
        <Notice icon={EyeOff}>
          This holds a Secret, so the browser keeps no draft of it. A blank value is never applied:
          write one, remove its key, or write {EMPTY_VALUE}.
        </Notice>
      )}
      <div
        className="flex min-h-0 flex-1 max-md:flex-col"
        onDragOver={(event) => {
          if (!event.dataTransfer.types.includes('Files')) return;
          event.preventDefault();
          setIsDropping(true);
        }}
        onDragLeave={() => setIsDropping(false)}
        onDrop={(event) => {
          setIsDropping(false);
          if (event.dataTransfer.files.length === 0) return;
          event.preventDefault();
          addFiles([...event.dataTransfer.files]);
        }}
      >
        <div
          ref={parent}
          className={clsx(
            'min-h-0 min-w-0 flex-1',
            isDropping && 'opacity-60 outline-2 -outline-offset-4 outline-accent outline-dashed',
          )}
        />
        <form
          ref={form}
          aria-label="Where to apply"
          className="flex min-h-0 shrink-0 flex-col bg-panel max-md:max-h-1/2 max-md:border-t md:w-72 xl:w-80 md:border-l"
          onSubmit={(event) => {
            event.preventDefault();
            if (!isChecking) submit();
          }}
        >
          <ClusterChooser
            chosen={to}
            onChange={(names) => {
              setInputError(undefined);
              void setView({ to: names });
            }}
          />
          <div className="grid shrink-0 gap-2.5 border-t p-3">
            <label
              className="flex items-center gap-2 whitespace-nowrap text-muted"
              title="For objects that name no namespace"
            >
              Default namespace
              <input
                value={ns}
                placeholder="default"
                autoComplete="off"
                spellCheck={false}
                onChange={({ target }) => void setView({ ns: target.value })}
                className="field w-0 flex-1 text-ink"
              />
            </label>
            {error && (
              <p role="alert" className="wrap-anywhere text-bad">
                {error.message}
              </p>
            )}
            <Button
              type="submit"
              variant="primary"
              aria-busy={isChecking}
              aria-keyshortcuts="Control+Enter"
              className="justify-center"
            >
              {isChecking && <LoaderCircle className="animate-spin" />}
              Dry run{to.length > 0 && ` in ${countOf(to.length, 'cluster')}`}
            </Button>
          </div>
        </form>
      </div>
      {isInReview && <ReviewDialog flow={flow} onClose={closeReview} />}
    </>
  );
}
