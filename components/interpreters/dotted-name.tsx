import { Fragment, type ReactNode } from 'react';

/** A long name that wraps after a dot or a slash before it does inside a word. */
export function DottedName({ name }: { name: string }): ReactNode {
  return name.split(/(?<=[./])/).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <wbr />}
      {part}
    </Fragment>
  ));
}
