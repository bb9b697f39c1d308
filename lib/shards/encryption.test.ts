import { expect, test } from 'vitest';
import { skipTime } from '@/e2e/support/local-fleet';
import { PeerEncryption } from './encryption';

const asker = new PeerEncryption('the same token');
const answerer = new PeerEncryption('the same token');

test('a ticket opens one call, of its own name, for a short time, with the same token', () => {
  const { ticket } = asker.begin('window');
  expect(new PeerEncryption('another token').accept('window', ticket)).toBeUndefined();
  expect(answerer.accept('purge-history', ticket)).toBeUndefined();
  expect(answerer.accept('window', ticket)).toBeDefined();
  expect(answerer.accept('window', ticket)).toBeUndefined();

  const late = asker.begin('window').ticket;
  skipTime(121_000);
  expect(answerer.accept('window', late)).toBeUndefined();
});

test('the messages of a call open only in their order', () => {
  const { ticket, cipher } = asker.begin('window');
  const other = answerer.accept('window', ticket);
  expect(other.open(cipher.close('question'))).toBe('question');
  const [first, , third] = ['one', 'two', 'three'].map((text) => other.close(text));
  expect(cipher.open(first)).toBe('one');
  expect(() => cipher.open(third)).toThrow();
});
