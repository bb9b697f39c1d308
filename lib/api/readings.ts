import type * as z from 'zod';
import { accessRequest, type AccessReport } from './access';
import type { CacheReport } from './cache';
import type { ControllerList } from './controllers';
import type { EventTypesRevision } from './event-types';
import type { FleetStatus } from './fleet';
import type { InterpreterList } from './interpreters';
import type { RegistryList } from './registries';
import { auditRequest, type AuditLog } from './audit';
import { changesRequest, type ChangeList } from './changes';
import { compareRequest, type Comparison } from './compare';
import type { Graph } from './graph';
import { overviewRequest, type Overview } from './overview';
import { noParameters, objectRequest } from './parameters';
import { readableRequest, type Readable } from './readable';
import { releasesRequest, type ReleaseGrid } from './releases';
import { savedViewsRequest, type SavedViews } from './saved-views';
import { searchRequest, type SearchAnswer } from './search';

/**
 * A reading is an answer that is worked out whole, where a window is kept by deltas. Each is a topic
 * of `/api/stream`, which sends it again whenever it differs.
 */
export const READING_REQUESTS = {
  fleet: noParameters,
  cache: noParameters,
  registries: noParameters,
  interpreters: noParameters,
  controllers: noParameters,
  'event-types': noParameters,
  access: accessRequest,
  audit: auditRequest,
  views: savedViewsRequest,
  overview: overviewRequest,
  search: searchRequest,
  changes: changesRequest,
  compare: compareRequest,
  releases: releasesRequest,
  graph: objectRequest,
  readable: readableRequest,
};

export interface ReadingAnswers {
  fleet: FleetStatus;
  cache: CacheReport;
  registries: RegistryList;
  interpreters: InterpreterList;
  controllers: ControllerList;
  'event-types': EventTypesRevision;
  access: AccessReport;
  audit: AuditLog;
  views: SavedViews;
  overview: Overview;
  search: SearchAnswer;
  changes: ChangeList;
  compare: Comparison;
  releases: ReleaseGrid;
  graph: Graph;
  readable: Readable;
}

export type ReadingName = keyof typeof READING_REQUESTS;

export type ReadingRequest<Name extends ReadingName> = z.output<(typeof READING_REQUESTS)[Name]>;

/** A reading's request as a client writes it, with defaults left out. */
export type ReadingParameters<Name extends ReadingName> = z.input<(typeof READING_REQUESTS)[Name]>;
