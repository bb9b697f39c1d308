import type { Caller } from '@/lib/access/caller';
import {
  previewRequest,
  importRequest,
  trialRequest,
  removeImportRequest,
  deleteRuleRequest,
  saveRuleRequest,
  exportRulesRequest,
  ruleRequest,
  type InterpreterList,
} from '@/lib/api/features/interpreters';
import { objectRequest, noParameters } from '@/lib/api/parameters';
import { anyChange } from '@/lib/async/changes';
import type { KubeObject } from '@/lib/kube/object';
import { type Services, operation, partAndMerge } from '@/lib/operations/operation';
import { commandPart, streamPart } from '@/lib/scatter/scatter-gather';
import { OBJECT_PARTS, readObject } from '@/lib/tables/read-object';
import { exportRules } from './import/export';
import type { Interpreters } from './interpreters';
import { mergeRuleLists } from './report';
import { mergedPreview } from './workbench/merge-preview';

interface RuleServices extends Services {
  interpreters: Interpreters;
}

const KIND = 'interpreters';

export const interpreters = operation({
  summary: 'The rules and their figures.',
  input: noParameters,
  ...partAndMerge(reportFor, mergeRuleLists),
  topic: {
    gapMs: 500,
    changes: (services) => anyChange(services.readers.changes, services.interpreters.book.changes),
  },
});

function reportFor(
  _: object,
  { permissions, isAdmin }: Caller,
  services: RuleServices,
): InterpreterList {
  const list = services.interpreters.report(permissions);
  if (isAdmin) return list;
  const refusal = 'Only the admins of Fleetglass save rules. You can still try and preview one.';
  // An error may quote an object that has since gone, so no present permission covers it.
  const items = list.items.map((info) => ({ ...info, lastError: '' }));
  return { ...list, items, home: { ...list.home, refusal, message: '' } };
}

export const getRule = operation({
  summary: 'One ResourceInterpreterCustomization.',
  input: ruleRequest,
  run: ({ name }, _, services: RuleServices) => services.interpreters.book.entry(name).object,
});

export const saveRule = operation({
  summary: 'Saves a ResourceInterpreterCustomization.',
  input: saveRuleRequest,
  isForAdmins: true,
  audit: ({ name }) => ({ kind: KIND, action: 'save', name }),
  run: async ({ name, create }, { body }, services: RuleServices) =>
    services.interpreters.book.save(name, await body(), create),
});

export const deleteRule = operation({
  summary: 'Deletes a rule.',
  input: deleteRuleRequest,
  isForAdmins: true,
  audit: ({ name }) => ({ kind: KIND, action: 'delete', name }),
  async run({ name, resourceVersion }, _, services: RuleServices) {
    await services.interpreters.book.remove(name, resourceVersion);
    return { deleted: name };
  },
});

export const ruleRevisions = operation({
  summary: "A rule's revisions, newest first.",
  input: ruleRequest,
  run: ({ name }, _, services: RuleServices) => services.interpreters.book.revisions(name),
});

export const resumeRule = operation({
  summary: "Lifts a rule's suspension.",
  input: ruleRequest,
  isForAdmins: true,
  parts: {
    resume: commandPart((name: string, _, services: RuleServices) => {
      services.interpreters.resume(name);
      return null;
    }),
  },
  async run({ name }, { ask, caller }) {
    (await ask.resume(name, caller)).demandAll('It was not resumed everywhere');
    return { resumed: name };
  },
});

export const interpretObject = operation({
  summary: 'What the rules make of one object.',
  input: objectRequest,
  parts: OBJECT_PARTS,
  async run(request, call, services: RuleServices) {
    const { object } = JSON.parse(await readObject(request, call, services)) as {
      object: KubeObject;
    };
    return services.interpreters.explain(services.readers.directory.resolve(request.kind), object);
  },
});

export const tryScript = operation({
  summary: 'Tries one script on one object.',
  input: trialRequest,
  run: (request, { signal }, services: RuleServices) => services.interpreters.try(request, signal),
});

export const previewRule = operation({
  summary: 'Runs a draft rule over the fleet, and reports as it goes.',
  input: previewRequest,
  format: 'json-lines',
  parts: {
    run: streamPart((draft: unknown, { permissions }, services: RuleServices, signal) =>
      services.interpreters.preview(draft, permissions, signal),
    ),
  },
  run({ rule }, { ask, caller, signal }, services: RuleServices) {
    // This throws for a draft that could not be saved, before any shard is asked.
    const own = services.interpreters.preview(rule, caller.permissions, signal);
    const { hasPeers, share } = services.shards;
    return hasPeers ? mergedPreview(share, (shard) => ask.run(shard, rule, caller, signal)) : own;
  },
});

export const importRules = operation({
  summary: 'Plans or writes an import of rules.',
  input: importRequest,
  isForAdmins: true,
  audit: ({ write }) => (write ? { kind: KIND, action: 'import' } : undefined),
  run: (request, _, services: RuleServices) => services.interpreters.import(request),
});

export const removeImport = operation({
  summary:
    'Removes an import: deletes the rules that it added, and puts back those that it replaced.',
  input: removeImportRequest,
  isForAdmins: true,
  audit: ({ id }) => ({ kind: KIND, action: 'delete', detail: `The import of ${id}.` }),
  run: ({ id }, _, services: RuleServices) => services.interpreters.removeImport(id),
});

export const downloadRules = operation({
  summary: 'Rules as YAML.',
  input: exportRulesRequest,
  format: 'yaml',
  run: ({ name }, _, services: RuleServices) => ({
    fileName: 'customizations.yaml',
    text: exportRules(services.interpreters.book.objects(name)),
  }),
});
