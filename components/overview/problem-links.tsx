import {
  GitCompareArrows,
  History,
  type LucideIcon,
  PanelRightOpen,
  ScrollText,
  Undo2,
} from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { changesHref } from '@/components/changes/links';
import { compareHref } from '@/components/compare/links';
import { urlOf } from '@/components/data/http';
import { kindPath } from '@/components/fleet/links';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useScope } from '@/components/fleet/use-scope';
import { logsHref } from '@/components/logs/links';
import { Button, buttonClass } from '@/components/ui/button';
import type { ActionTarget } from '@/lib/api/features/actions';
import type { Problem } from '@/lib/api/features/overview';
import { isActionFor } from '@/lib/api/values/action-kinds';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';

export interface ProblemLinksProps {
  problem: Problem;
  /** Undefined in read-only mode. */
  onUndo: ((targets: ActionTarget[]) => void) | undefined;
}

/** Links for investigating a problem, and a button to undo its rollout. */
export function ProblemLinks({ problem, onUndo }: ProblemLinksProps): ReactNode {
  const [scope] = useScope();
  const { subject, subjectKind, namespace, kind, clusters } = problem;
  const hasApiServer = useHasApiServer();
  const reachable = clusters.filter((one) => hasApiServer(one.name));
  const about = subject ? { workload: subject } : { kind };
  const within = { cluster: scope.cluster, namespace: namespace ? [namespace] : [] };
  const changes = changesHref(within, { ...about, since: '24h' });
  const name = subject.slice(subject.indexOf('/') + 1);
  const object = subject && subjectKind ? { kind: subjectKind, namespace, name } : undefined;
  return (
    <>
      <ButtonLink
        icon={PanelRightOpen}
        text="Inspect"
        href={urlOf(kindPath(kind), { ...scope, q: problem.q, inspect: 'true' })}
      />
      {object && reachable.length > 0 && PODS_AND_WORKLOADS.includes(object.kind) && (
        <ButtonLink
          icon={ScrollText}
          text="Logs"
          href={logsHref(scope, object, { unhealthy: true })}
        />
      )}
      <ButtonLink icon={History} text="Changes" href={changes} />
      {object && (
        <ButtonLink icon={GitCompareArrows} text="Compare" href={compareHref(scope, object)} />
      )}
      {object && onUndo && reachable.length > 0 && isActionFor('undo', { id: object.kind }) && (
        <Button
          variant="ghost"
          title="Undo rollout"
          className="text-xs"
          onClick={() => onUndo(reachable.map((one) => ({ ...object, cluster: one.name })))}
        >
          <Undo2 />
          <span className="@max-6xl:sr-only">Undo rollout</span>
        </Button>
      )}
    </>
  );
}

function ButtonLink({ icon: Icon, text, href }: { icon: LucideIcon; text: string; href: string }) {
  return (
    <Link href={href} prefetch={false} title={text} className={`${buttonClass('ghost')} text-xs`}>
      <Icon />
      <span className="@max-6xl:sr-only">{text}</span>
    </Link>
  );
}
