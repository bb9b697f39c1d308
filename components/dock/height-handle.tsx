import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';

const LEAST = 140;
const DEFAULT = 340;
const STEPS: Record<string, number> = { ArrowUp: 40, ArrowDown: -40 };

export function readHeight(stored: unknown): number {
  return typeof stored === 'number' && stored >= LEAST ? stored : DEFAULT;
}

interface Props {
  height: number;
  onChange: (height: number) => void;
}

/** The dock's top edge, which is dragged or moved with the arrow keys. */
export function HeightHandle({ height, onChange }: Props): ReactNode {
  const resize = (wanted: number) =>
    onChange(Math.round(Math.max(LEAST, Math.min(wanted, innerHeight))));
  function drag({ currentTarget, pointerId, clientY }: PointerEvent) {
    if (currentTarget.hasPointerCapture(pointerId)) resize(innerHeight - clientY);
  }
  function step(event: KeyboardEvent) {
    const change = STEPS[event.key];
    if (!change) return;
    event.preventDefault();
    resize(height + change);
  }
  return (
    <div
      role="separator"
      aria-label="Height of the dock"
      aria-valuenow={height}
      aria-valuemin={LEAST}
      aria-valuemax={Math.max(height, innerHeight)}
      tabIndex={0}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onKeyDown={step}
      className="absolute inset-x-0 -top-1 z-10 h-1.5 cursor-row-resize touch-none select-none hover:bg-accent"
    />
  );
}
