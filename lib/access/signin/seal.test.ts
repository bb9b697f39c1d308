import { expect, test } from 'vitest';
import { Cookie } from './cookie';
import { Seal } from './seal';

test('sealed text opens on another replica, and not when changed, expired or meant for another use', () => {
  const seal = new Seal('secret', 'session');
  const value = { name: 'ada', expiresAt: Date.now() + 60_000 };
  const text = seal.close(value);
  expect(new Seal('secret', 'session').open(text)).toEqual(value);
  expect(new Seal('secret', 'credential').open(text)).toBeUndefined();
  expect(new Seal('other', 'session').open(text)).toBeUndefined();
  expect(seal.open(seal.close({ expiresAt: Date.now() - 1 }))).toBeUndefined();
  for (let at = 0; at < text.length - 1; at++) {
    const changed = text.slice(0, at) + (text[at] === 'A' ? 'B' : 'A') + text.slice(at + 1);
    expect([seal.open(changed), seal.open(text.slice(0, at))]).toEqual([undefined, undefined]);
  }
});

test('a long value is split over cookies, and a shorter one leaves no piece behind', () => {
  const jar = new Map();
  const exchange = {
    site: new URL('https://fleet.example'),
    header: () => [...jar].map((pair) => pair.join('=')).join('; '),
    setCookies(cookies) {
      for (const cookie of cookies) {
        expect([cookie.length < 4096, cookie.split('; ').includes('Secure')]).toEqual([true, true]);
        const [name, value] = cookie.split(';')[0].split('=');
        if (cookie.includes('Max-Age=0')) jar.delete(name);
        else jar.set(name, value);
      }
    },
  };
  const cookie = new Cookie();
  for (const [length, pieces] of [
    [9000, 3],
    [10, 1],
  ]) {
    cookie.write(exchange, 'x'.repeat(length), 60_000);
    expect([cookie.read(exchange).length, jar.size]).toEqual([length, pieces]);
  }
});

test('a personal credential that release 0.1.0 sealed still opens', () => {
  const sealed =
    '3hFbwlsgs-nZplNUqo4ZiqZYNcqI-IuEX9gl3f35fhnS0ljXC1kANO80kQigHkjrGRnHM6j180PLKmmscGMmUEyTigwFgvJmLjDlOdKPAHkMkm0bBtqHfRW0plupHqTWLH6QevNZGN3r';
  expect(new Seal('secret', 'credential').open(sealed)).toEqual({
    id: '1',
    person: { name: 'ada', groups: ['ops'] },
    expiresAt: Date.UTC(2100, 0),
  });
});
