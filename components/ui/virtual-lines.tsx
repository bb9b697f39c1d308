import { type HTMLAttributes, type ReactNode, Fragment, useState } from 'react';
import { useVirtualItems } from '@/components/hooks/use-virtual-items';

/** Up to this many lines are all drawn, so that the browser's own search finds them. */
const MOST_PLAIN_LINES = 30;

/** What a line must pass on to its `li` or `tr`. */
export interface LineProps extends Pick<
  HTMLAttributes<HTMLElement>,
  'aria-posinset' | 'aria-setsize' | 'aria-rowindex' | 'onFocus'
> {
  ref: ((element: HTMLElement | null) => void) | undefined;
  'data-index': number;
}

interface Props<Item> extends Omit<HTMLAttributes<HTMLElement>, 'children'> {
  /** The table of a `tbody` must have one row of headings, and say its `aria-rowcount`. */
  as: 'ul' | 'ol' | 'tbody';
  items: Item[];
  keyOf: (item: Item) => string;
  /** The usual height of a line, in pixels. */
  lineHeight: number;
  mostPlain?: number;
  children: (item: Item, line: LineProps) => ReactNode;
}

/**
 * A list or a table's body that draws only the lines near the viewport. The line that last had the
 * focus stays, with its neighbours, so that scrolling loses neither the focus nor the way on.
 */
export function VirtualLines<Item>(props: Props<Item>): ReactNode {
  const {
    as: List,
    items,
    keyOf,
    lineHeight,
    mostPlain = MOST_PLAIN_LINES,
    children,
    ...rest
  } = props;
  const [container, setContainer] = useState<HTMLElement | null>(null);
  const [focusedKey, setFocusedKey] = useState<string>();
  const keys = items.map(keyOf);
  const focused = focusedKey === undefined ? -1 : keys.indexOf(focusedKey);
  const { drawn, endGap, measure } = useVirtualItems({
    container,
    keys,
    sizeOf: () => lineHeight,
    isEnabled: items.length > mostPlain,
    kept: focused < 0 ? [] : [focused - 1, focused, focused + 1],
  });

  const isTable = List === 'tbody';
  const Spacer = isTable ? 'tr' : 'li';
  const spacer = (height: number) =>
    height >= 1 && <Spacer aria-hidden style={{ height }} className="[overflow-anchor:none]" />;
  return (
    <List {...rest} ref={setContainer}>
      {drawn.map(({ index, gap }) => (
        <Fragment key={keys[index]}>
          {spacer(gap)}
          {children(items[index]!, {
            ref: measure,
            'data-index': index,
            onFocus: () => setFocusedKey(keys[index]),
            ...(isTable
              ? { 'aria-rowindex': index + 2 }
              : { 'aria-posinset': index + 1, 'aria-setsize': items.length }),
          })}
        </Fragment>
      ))}
      {spacer(endGap)}
    </List>
  );
}
