import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { IDLE } from './shells';

/** The second wait is one that `sleep` refuses, so its complaint shows that it was reached. */
async function waitsOn(id) {
  const idle = spawn('sh', ['-c', IDLE.text, IDLE.name, '0', 'on', id, `${id}-idle`]);
  let complaint = '';
  idle.stderr.on('data', (chunk) => (complaint += chunk));
  await once(idle, 'close');
  return complaint.includes('sleep');
}

test('an idle container stops unless its shell has come', async () => {
  const id = randomUUID();
  expect(await waitsOn(id)).toBe(false);
  const shell = spawn('sh', ['-c', 'echo\nread -r _', 'shell', id]);
  onTestFinished(() => void shell.kill());
  await once(shell.stdout, 'data');
  expect(await waitsOn(id)).toBe(true);
});
