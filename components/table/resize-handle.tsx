import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from 'react';
import { clampWidth, MAX_COLUMN_WIDTH, MIN_COLUMN_WIDTH } from './columns';

interface Props {
  title: string;
  width: number;
  /** Null returns the column to its automatic width. */
  onResize: (width: number | null) => void;
}

const KEY_STEP = 16;

export function ResizeHandle({ title, width, onResize }: Props): ReactNode {
  const leftEdge = useRef(0);

  function onPointerDown({ currentTarget, pointerId, clientX }: PointerEvent) {
    currentTarget.setPointerCapture(pointerId);
    leftEdge.current = clientX - width;
  }

  function onPointerMove({ currentTarget, pointerId, clientX }: PointerEvent) {
    if (currentTarget.hasPointerCapture(pointerId))
      onResize(clampWidth(clientX - leftEdge.current));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'ArrowLeft') onResize(clampWidth(width - KEY_STEP));
    else if (event.key === 'ArrowRight') onResize(clampWidth(width + KEY_STEP));
    else if (event.key === 'Enter') onResize(null);
    else return;
    event.preventDefault();
  }

  return (
    <div
      role="separator"
      tabIndex={0}
      aria-label={`Resize ${title}`}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={MIN_COLUMN_WIDTH}
      aria-valuemax={MAX_COLUMN_WIDTH}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onDoubleClick={() => onResize(null)}
      onKeyDown={onKeyDown}
      className="absolute inset-y-1.5 right-0 w-2 cursor-col-resize touch-none border-r border-transparent group-hover/header:border-line-strong hover:border-r-2 hover:border-accent"
    />
  );
}
