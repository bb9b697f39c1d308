import { Command, InvalidArgumentError, Option } from 'commander';
import { PURPOSES } from '@/lib/api/features/interpreter-operations';
import { DEFINITIONS } from '@/lib/runtime/settings/definitions';
import { interpretCommand, testCommand, type InterpretFlags } from './offline';
import { exportCommand, importCommand } from './transfer';

const IGNORED_FLAGS = [
  '--kubeconfig <path>',
  '--karmada-context <name>',
  '--record [boolean]',
  '--show-managed-fields [boolean]',
  '--allow-missing-template-keys [boolean]',
];

const NOTES = `
A file may be a URL, or "-" for standard input.
These flags of karmadactl are accepted and ignored, since no cluster is asked:
  ${IGNORED_FLAGS.map((flag) => flag.split(' ')[0]).join(', ')}`;

export function interpretCommands(): Command {
  const command = new Command('interpret')
    .description('check, run, test, import or export interpreter customizations')
    .enablePositionalOptions()
    .option('-f, --filename <path>', 'customizations: a file or a folder; repeatable', paths)
    .option('-R, --recursive', 'read the folders inside a folder too')
    .option('--check', 'check each customization, and compile its scripts')
    .addOption(
      new Option('--edit', 'open the file in KUBE_EDITOR or EDITOR, then check it').conflicts(
        'check',
      ),
    )
    .option('--show-doc', 'with --edit, show what each script must define')
    .option('--operation <name>', `what to run, in any letter case: ${PURPOSES.join(', ')}`)
    .option('--desired-file <path>', 'the desired object')
    .option('--observed-file <path>', 'the observed object')
    .option('--status-file <path>', 'the status items, for AggregateStatus')
    .option('--desired-replica <count>', 'the count, for ReviseReplica (default: 0)', count)
    .addOption(
      new Option('-o, --output <format>', 'how results are printed').choices(['yaml', 'json']),
    )
    .addHelpText('after', NOTES)
    .action((flags: InterpretFlags) => exitBy(interpretCommand(flags)));
  for (const flag of IGNORED_FLAGS) command.addOption(new Option(flag).hideHelp());

  command
    .command('test')
    .description("run every test under a folder, in Karmada's layout or Argo CD's")
    .argument('<folder>')
    .action((folder: string) => exitBy(testCommand(folder)));
  withPlace(command.command('import'))
    .description('show what an import would add, replace or refuse, and then write it')
    .argument('<path...>', 'customizations, an argocd-cm ConfigMap, or a folder of scripts')
    .option('-y, --yes', 'write without asking')
    .action((places: string[], _, self: Command) =>
      exitBy(importCommand(places, self.optsWithGlobals())),
    );
  withPlace(command.command('export'))
    .description('print saved rules as YAML that Karmada accepts')
    .argument('[name...]', 'which rules (default: all)')
    .action((names: string[], _, self: Command) => exportCommand(names, self.optsWithGlobals()));
  return command;
}

function withPlace(command: Command): Command {
  return command
    .option('--server <url>', 'a running Fleetglass, whose secret is in FLEETGLASS_TOKEN')
    .option('--data-dir <folder>', DEFINITIONS.dataDir.help)
    .option('--config <file>', 'a YAML file of settings');
}

/** As in kubectl, commas separate paths too. */
function paths(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',')];
}

function count(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 31) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 0 to 2147483647.');
}

async function exitBy(succeeded: Promise<boolean>): Promise<void> {
  if (!(await succeeded)) process.exitCode = 1;
}
