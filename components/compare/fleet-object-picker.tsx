import { ChevronDown } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useLatest, useTopic } from '@/components/data/use-stream';
import { findKind, useKinds } from '@/components/fleet/kinds';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { Button } from '@/components/ui/button';
import { shortNamespace } from '@/components/ui/format';
import { ChoiceList } from '@/components/ui/inputs/choice-list';
import { Popover } from '@/components/ui/popover';
import type { FleetObject } from './links';

const SEARCHED = 500;
const SHOWN = 30;

interface Props {
  object: FleetObject | null;
  /** The button's text while no object is chosen. */
  prompt: string;
  /** The ids of the kinds to offer. The default is all kinds. */
  kinds?: string[];
  hrefOf: (object: FleetObject) => string;
}

/** Shows the page's object, and lets the user search for another by name. */
export function FleetObjectPicker({ object, prompt, kinds, hrefOf }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const router = useRouter();
  const trigger = (
    <Button className="max-w-[min(100%,32rem)] min-w-0 shrink!">
      {object ? <FleetObjectName object={object} /> : prompt}
      <ChevronDown className="text-faint" />
    </Button>
  );
  const choose = (chosen: FleetObject) => {
    setOpen(false);
    router.push(hrefOf(chosen));
  };
  return (
    <Popover
      label={prompt}
      trigger={trigger}
      state={{ open, onOpenChange: setOpen }}
      className="w-[30rem]"
    >
      <Choices kinds={kinds} onChoose={choose} />
    </Popover>
  );
}

function Choices(props: Pick<Props, 'kinds'> & { onChoose: (object: FleetObject) => void }) {
  const [scope] = useScope();
  const [text, setText] = useState('');
  const words = useDebounced(text.trim(), 120);
  const q = props.kinds ? `${words} kind:${props.kinds.join(',')}` : words;
  const subscription = useTopic('search', words ? { ...scope, q, limit: SEARCHED } : null);
  const answer = useLatest(subscription);
  const items = words && !subscription.failure ? (answer?.items ?? []) : [];
  const distinct = new Map(
    items.map(({ kind, namespace, name }) => [
      JSON.stringify([kind, namespace, name]),
      { kind, namespace, name },
    ]),
  );
  const choices = [...distinct].slice(0, SHOWN).map(([key, object]) => ({
    key,
    content: <FleetObjectName object={object} />,
    choose: () => props.onChoose(object),
  }));
  const hint = props.kinds
    ? ''
    : ' For a kind that is not cached, add kind:configmaps or the like.';
  const empty = `${words && subscription.value ? 'Nothing that is cached matches.' : 'Type a part of its name.'}${hint}`;
  return (
    <>
      <ChoiceList
        label="Find by name"
        search={text}
        onSearch={setText}
        choices={choices}
        note={subscription.failure?.message ?? (choices.length === 0 ? empty : undefined)}
      />
      {words && answer && <UncachedNotice clusters={answer.coverage.clusters} />}
    </>
  );
}

function FleetObjectName({ object: { kind, namespace, name } }: { object: FleetObject }) {
  const kindName = findKind(useKinds(), kind)?.kind ?? kind;
  return (
    <span className="truncate" title={namespace ? `${namespace}/${name}` : name}>
      <span className="font-normal text-muted">
        {kindName} {namespace && `${shortNamespace(namespace)}/`}
      </span>
      {name}
    </span>
  );
}
