import { expect, test } from 'vitest';
import { BY_CLUSTER_NAME, guessProduction, guessTeam } from './guesses';

test('the team is the label most like one, or else the namespace', () => {
  expect(guessTeam(['label:app', 'label:owner', 'label:acme.io/team'])).toBe('label:acme.io/team');
  expect(guessTeam(['label:team.io/app'])).toBe('namespace');
});

test('production is a label with that value, or else a part of cluster names', () => {
  const terms = ['cluster-label:env=preprod', 'ns-label:stage=Production'];
  expect(guessProduction(terms, ['prod-1'])).toBe('ns-label:stage=Production');
  expect(guessProduction([], ['eu-prod-1'])).toBe(BY_CLUSTER_NAME);
  expect(guessProduction(['label:a=products'], ['preprod', 'nonprod-1'])).toBe('');
});
