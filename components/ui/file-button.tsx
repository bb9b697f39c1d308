import { type ReactNode, useRef } from 'react';
import { Button } from './button';

interface Props {
  onPick: (files: File[]) => void;
  /** Picks a folder, and gives every file under it. */
  takesFolder?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

/** Opens the browser's file picker. */
export function FileButton({ onPick, takesFolder, disabled, children }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button disabled={disabled} onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        {...(takesFolder && { webkitdirectory: '' })}
        onChange={({ target }) => {
          if (target.files?.length) onPick([...target.files]);
          // Otherwise choosing the same file again would fire no event.
          target.value = '';
        }}
      />
    </>
  );
}
