import { download } from '@/components/ui/download';
import type { BufferedLine } from '@/lib/formats/log-buffer';

function textOf({ time, origin, text, cut, isNote }: BufferedLine): string {
  const said = isNote ? `[Fleetglass] ${text}` : text;
  const rest = cut ? ` [${cut} more bytes]` : '';
  return `${time} ${origin.cluster}/${origin.pod}/${origin.container} ${said}${rest}\n`;
}

export function downloadLines(name: string, lines: BufferedLine[]): void {
  download(`${name}.log`, 'text/plain', lines.map(textOf));
}
