'use client';

import { ArrowRight } from 'lucide-react';
import Link from 'next/link';
import { parseAsString, useQueryStates } from 'nuqs';
import { Fragment, type ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { kindPath } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { termsOf } from '@/components/query/terms';
import { ScreenBar } from '@/components/ui/screen-bar';
import { DEFAULT_COLUMNS } from '@/components/views/use-saved-views';
import { ChoicePicker } from './choice-picker';
import { type Choices, type Question, questionsFor, type TableView } from './questions';
import { useGuesses } from './use-options';

const TEXT = parseAsString.withDefault('');
const PARSERS = { image: TEXT, team: TEXT, production: TEXT };

export function ExploreScreen(): ReactNode {
  const [chosen, setChosen] = useQueryStates(PARSERS);
  const guesses = useGuesses();
  const choices: Choices = {
    image: chosen.image || guesses.image,
    team: chosen.team || guesses.team,
    production: chosen.production || guesses.production,
  };
  return (
    <>
      <ScreenBar title="Explore">
        <p className="text-muted max-md:hidden">
          Each question opens an ordinary table, where you can change its query, group it or save
          it.
        </p>
      </ScreenBar>
      <div className="@container min-h-0 flex-1 overflow-auto p-4">
        <ul
          aria-label="Questions"
          className="mx-auto grid max-w-7xl grid-cols-1 gap-3 @4xl:grid-cols-2"
        >
          {questionsFor(choices).map((question) => {
            const { title, needs } = question;
            return (
              <QuestionCard
                key={title}
                question={question}
                isReady={!needs || choices[needs] !== ''}
              >
                {needs && (
                  <ChoicePicker
                    name={needs}
                    value={choices[needs]}
                    onChange={(value) => void setChosen({ [needs]: value })}
                  />
                )}
              </QuestionCard>
            );
          })}
        </ul>
      </div>
    </>
  );
}

interface CardProps {
  question: Question;
  /** False until the user has made the choice that it needs. */
  isReady: boolean;
  children: ReactNode;
}

function QuestionCard({ question: { title, note, views }, isReady, children }: CardProps) {
  return (
    <li aria-label={title} className="flex flex-col gap-2 rounded-lg border p-3">
      <div>
        <h2 className="font-semibold">{title}</h2>
        <p className="mt-0.5 text-muted">{note}</p>
      </div>
      <div className="mt-auto flex flex-col gap-1">
        {views.map((view) => (
          <ViewLink key={view.label} view={view} isReady={isReady} />
        ))}
      </div>
      {children && <div className="flex">{children}</div>}
    </li>
  );
}

const VIEW = 'flex items-baseline gap-3 rounded-md border bg-panel px-2.5 py-1.5';

function ViewLink({ view, isReady }: { view: TableView; isReady: boolean }) {
  const [scope] = useScope();
  const { label, kind, columns = [DEFAULT_COLUMNS], ...state } = view;
  const content = (
    <>
      <code className="min-w-0 flex-1 text-xs wrap-anywhere">
        <QueryText q={view.q} />
        {view.by && <Clause word="by" keys={view.by} />}
        {view.sum && <Clause word="sum" keys={view.sum} />}
      </code>
      <span className="flex shrink-0 items-center gap-1 text-xs font-medium text-muted group-hover/view:text-accent">
        {label}
        <ArrowRight />
      </span>
    </>
  );
  if (!isReady) return <div className={`${VIEW} not-current border-dashed`}>{content}</div>;
  const href = urlOf(kindPath(kind), { ...scope, ...state, columns: columns.join(',') });
  return (
    <Link href={href} prefetch={false} className={`${VIEW} group/view hover:border-accent`}>
      {content}
    </Link>
  );
}

/** A query with its keys and values in the colours of YAML. */
function QueryText({ q }: { q: string }) {
  const terms = termsOf(q);
  if (terms.length === 0) return q;
  return terms.map(({ start, valueStart, end }) => (
    <Fragment key={start}>
      <span className="text-accent">{q.slice(start, valueStart)}</span>
      <span className="text-literal">{q.slice(valueStart, end)}</span>{' '}
    </Fragment>
  ));
}

/** A grouping is not part of the query, so it is set in the page's own type. */
function Clause({ word, keys }: { word: string; keys: string[] }) {
  return (
    <span className="inline-block">
      <span className="px-1.5 font-sans text-faint">{word}</span>
      {keys.join(', ')}
    </span>
  );
}
