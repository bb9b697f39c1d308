import { createInterface } from 'node:readline';
import { Writable, type Readable } from 'node:stream';
import type { SimulatedShell } from './shell';

const BANNER =
  'This is a simulated shell in the demo. Nothing runs in it; type help for what it knows.\n';

/** Reads commands from a terminal until `exit` or Ctrl+D. */
export async function runPrompt(
  shell: SimulatedShell,
  host: string,
  input: Readable,
  send: (text: string) => void,
): Promise<void> {
  const output = new Writable({
    write(chunk: Buffer, _, done) {
      send(chunk.toString().replace(/\r?\n/g, '\r\n'));
      done();
    },
  });
  const editor = createInterface({ input, output, terminal: true });
  function prompt(): void {
    editor.setPrompt(`${host}:${shell.folder} (simulated) $ `);
    editor.prompt();
  }
  // Without a listener for it, Ctrl+Z would suspend Fleetglass itself.
  editor.on('SIGTSTP', () => undefined);
  editor.on('SIGINT', () => editor.write('', { ctrl: true, name: 'u' }));
  output.write(BANNER);
  prompt();
  for await (const line of editor) {
    if (/^\s*exit\b/.test(line)) break;
    const { stdout, stderr } = shell.runLine(line);
    output.write(`${stdout}${stderr}`);
    prompt();
  }
  editor.close();
}
