import * as z from 'zod';
import { required } from '@/lib/api/parameters';

export const savedViewsRequest = z.object({});

export const viewNameRequest = z.object({
  name: required("the view's name")
    .trim()
    .min(1, 'must not be blank')
    .max(100, 'is over the limit of 100 characters')
    .regex(/^\P{Cc}*$/u, 'must not hold control characters'),
});

export const saveViewRequest = viewNameRequest.extend({
  path: required('a path of this site, such as "/resources/pods?q=health:degraded"')
    .max(16_384, 'is over the limit of 16 KiB')
    // A browser reads "//host" and "/\host" as another site, and drops tabs and line breaks first.
    .regex(/^\/(?![/\\])\P{Cc}*$/u, 'must be a path of this site, such as "/resources/pods"'),
  shared: z.boolean('must be true or false').optional(),
});

export interface SavedView {
  name: string;
  /** With its query string. */
  path: string;
  /** Everyone who signs in is offered it. Each sees it with their own permissions. */
  shared?: boolean;
  /** Who shares it, if that is someone else. */
  owner?: string;
}

export interface SavedViews {
  items: SavedView[];
}
