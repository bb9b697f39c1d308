import type { ControllerDefinition } from '@/lib/controllers/definition';
import { eventSource } from './event-source';
import { tracking } from './tracking';

export const CONTROLLERS: readonly ControllerDefinition[] = [eventSource, tracking];
