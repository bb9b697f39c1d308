import type { GroupLayout } from '@/components/resources/table-url';
import { FULLEST_CONTAINER } from '@/lib/api/values/keys';
import { quoteValue } from '@/lib/formats/query-syntax';

/** What differs from fleet to fleet. An empty text means that it is not known. */
export interface Choices {
  /** An image without its registry and tag. */
  image: string;
  /** The key that names a team, such as `ns-label:team`. */
  team: string;
  /** The term that selects production, such as `cluster-label:env=prod`. */
  production: string;
}

/** A state of a kind's table. */
export interface TableView {
  /** The text of its link. */
  label: string;
  kind: string;
  q: string;
  sort?: string;
  columns?: string[];
  by?: string[];
  sum?: string[];
  largest?: string;
  layout?: GroupLayout;
}

export interface Question {
  title: string;
  /** What the query counts, and why it is written as it is. */
  note: string;
  /** What the user can choose in it. */
  needs?: keyof Choices;
  /** The first is the main one. */
  views: TableView[];
}

const PLACE = ['name', 'health', 'cluster', 'namespace'];

/** A finished pod still has its requests, but holds nothing. */
const UNFINISHED = '-.status.phase:Succeeded,Failed';

const MOVING_TAGS = ['latest', 'stable', 'main', 'master', 'edge', 'nightly'];

function pods(q: string, columns: string[], rest: Partial<TableView> = {}): TableView {
  return { label: 'Pods', kind: 'pods', q, columns: [...PLACE, ...columns], ...rest };
}

function overRequested(resource: string, least: string, label: string): TableView {
  const request = `${resource}-request`;
  return pods(
    `${request}>=${least} ${request}-percent<20 age>1h`,
    [resource, request, `${request}-percent`],
    {
      label,
      sort: `-${request}`,
    },
  );
}

function singleReplica(kind: string, label: string, production: string): TableView {
  return { label, kind, q: `.spec.replicas:1 ${production}` };
}

export function questionsFor({ image, team, production }: Choices): Question[] {
  return [
    {
      title: 'Which pods are privileged?',
      note: 'Two dots search at any depth, so init and ephemeral containers count too.',
      views: [pods('.spec..securityContext.privileged:true', ['status', 'node', 'image'])],
    },
    {
      title: 'Which pods have no memory limit?',
      note: 'A pod has a limit only if every one of its containers has one. Finished pods are left out.',
      views: [
        pods(`-has:memory-limit ${UNFINISHED}`, [
          'status',
          'memory-request',
          'memory-limit',
          'image',
        ]),
      ],
    },
    {
      title: 'Which pods run a moving tag?',
      note: 'An image without a tag counts as latest. One that is pinned by a digest cannot move, and is left out.',
      views: [pods(`image:${MOVING_TAGS.map((tag) => `*:${tag}`).join(',')}`, ['status', 'image'])],
    },
    {
      title: 'Which pods are near their memory limit?',
      note: 'These are the next to be OOM-killed. It takes the container that is nearest its own limit. It needs metrics-server.',
      views: [
        pods(`${FULLEST_CONTAINER}>90`, ['restarts', 'memory', FULLEST_CONTAINER, 'memory-limit'], {
          sort: `-${FULLEST_CONTAINER}`,
        }),
      ],
    },
    {
      title: 'Which requests are far above usage?',
      note: 'Large requests of which under a fifth is in use now. One sample says nothing of peaks. It needs metrics-server.',
      views: [overRequested('cpu', '250m', 'CPU'), overRequested('memory', '512Mi', 'Memory')],
    },
    {
      title: 'Which versions of an image run where?',
      note: 'It finds the image in any registry, with a row for each tag or digest and a column for each cluster.',
      needs: 'image',
      views: [
        {
          label: 'Pods',
          kind: 'pods',
          q: `image:${quoteValue(image || 'IMAGE')} ${UNFINISHED}`,
          by: ['image', 'cluster'],
          layout: 'pivot',
        },
      ],
    },
    {
      title: 'How much does each team request?',
      note: 'Requests as the scheduler counts them, with init containers. Finished pods are left out.',
      needs: 'team',
      views: [
        {
          label: 'Pods',
          kind: 'pods',
          q: UNFINISHED,
          by: [team],
          sum: ['cpu-request', 'memory-request'],
          largest: 'cpu-request',
        },
      ],
    },
    {
      title: 'What has a single replica in production?',
      note: 'These go down whenever their node is drained.',
      needs: 'production',
      views: [
        singleReplica('deployments.apps', 'Deployments', production),
        singleReplica('statefulsets.apps', 'StatefulSets', production),
      ],
    },
  ];
}
