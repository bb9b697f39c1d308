import { download } from '@/components/ui/download';
import type { HeldLine } from '@/lib/formats/log-buffer';

function textOf({ time, origin, text, cut, isNote }: HeldLine): string {
  const said = isNote ? `[Fleetglass] ${text}` : text;
  const rest = cut ? ` [${cut} more bytes]` : '';
  return `${time} ${origin.cluster}/${origin.pod}/${origin.container} ${said}${rest}\n`;
}

export function downloadLines(name: string, lines: HeldLine[]): void {
  download(`${name}.log`, 'text/plain', lines.map(textOf));
}
