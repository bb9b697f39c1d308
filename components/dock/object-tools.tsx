import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFleetValue } from '@/components/data/use-stream';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button, IconButton } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import type { ObjectRequest } from '@/lib/api/parameters';
import type { KubeObject } from '@/lib/kube/object';
import { KubectlCommands } from './kubectl-commands';
import { shortcutOf, useTools, type Tool } from './tools';
import { useDock } from './use-dock';

interface Props {
  target: ObjectRequest;
  object: KubeObject;
}

/** The drawer's button for a shell or a port, with the other ways into the object in its menu. */
export function ObjectTools({ target, object }: Props): ReactNode {
  const { open } = useDock();
  const isReadOnly = useFleetValue(({ readOnly }) => readOnly);
  const tools = useTools(target.kind)(target.cluster);
  const { cluster, kind, namespace, name } = target;
  const start = (tool: Tool) => open(tool.tabOf({ cluster, kind, namespace, name }));

  useHotkeys(
    Object.fromEntries(tools.flatMap((tool) => (tool.key ? [[tool.key, () => start(tool)]] : []))),
  );
  useOfferCommands(
    tools.map((tool) => ({
      id: `dock ${tool.title}`,
      title: tool.title,
      icon: tool.icon,
      detail: 'this object',
      shortcut: shortcutOf(tool),
      run: () => start(tool),
    })),
  );

  if (isReadOnly) return <KubectlCommands target={target} object={object} />;
  const [first, ...others] = tools;
  if (!first) return null;
  return (
    <span className="mr-1 flex shrink-0">
      <Button
        aria-keyshortcuts={shortcutOf(first)}
        title={`${first.title} (${shortcutOf(first)})`}
        className={others.length > 0 ? 'rounded-r-none' : ''}
        onClick={() => start(first)}
      >
        <first.icon />
        <span className="max-sm:sr-only">{first.title}</span>
      </Button>
      {others.length > 0 && (
        <Menu
          trigger={
            <IconButton
              icon={ChevronDown}
              label="Files, ports and more"
              className="rounded-l-none border border-l-0"
            />
          }
          items={others.map((tool) => ({
            ...tool,
            shortcut: shortcutOf(tool),
            run: () => start(tool),
          }))}
          align="end"
        />
      )}
    </span>
  );
}
