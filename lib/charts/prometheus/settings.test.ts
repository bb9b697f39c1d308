import { expect, test } from 'vitest';
import { settingsOf, type PrometheusRules } from './settings';

test('a cluster with a URL of its own does not get the token of the common one', () => {
  const rules: PrometheusRules = [
    ['*', { url: 'https://shared.example', tokenFile: '/token', clusterLabel: 'cluster' }],
    ['lab-*', { url: 'https://lab.example' }],
    ['prod', { url: undefined, clusterValue: 'p1' }],
  ];
  expect(settingsOf(rules, 'prod')).toMatchObject({ tokenFile: '/token', clusterValue: 'p1' });
  expect(settingsOf(rules, 'lab-1')).toEqual({
    url: 'https://lab.example',
    clusterLabel: 'cluster',
    clusterValue: 'lab-1',
  });
});
