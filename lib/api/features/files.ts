import * as z from 'zod';
import { count, yesOrNo } from '@/lib/api/parameters';
import { containerRequest } from './terminals';

const PATH = 'must be a path in the container that begins with /';

const path = z
  .string({ error: PATH })
  .max(4096, 'is over the limit of 4,096 characters')
  .regex(/^\/[^\0]*$/, PATH);

/** Without a path, the container's working directory. */
export const folderRequest = containerRequest.extend({ path: path.optional() });

export const downloadRequest = containerRequest.extend({ path });

export const uploadRequest = containerRequest.extend({
  path: path.refine((text) => !/\/\.{0,2}$/.test(text), "must end in the file's name"),
  /** In bytes. The file appears only once that many have arrived. */
  size: count,
  overwrite: yesOrNo,
});

export type FolderRequest = z.output<typeof folderRequest>;
export type DownloadRequest = z.output<typeof downloadRequest>;
export type UploadRequest = z.output<typeof uploadRequest>;

export interface FolderEntry {
  name: string;
  /** For a link, the type of what it points to. */
  type: 'folder' | 'file' | 'other';
  isLink: boolean;
  /** In bytes. These three are absent where the image has no `stat`, or the folder is too large. */
  size?: number;
  /** In RFC 3339. */
  modifiedAt?: string;
  /** As `ls -l` prints it. */
  mode?: string;
}

export interface Folder {
  pod: string;
  container: string;
  /** The pod's running containers. */
  containers: string[];
  path: string;
  /** Folders first, and then by name. */
  entries: FolderEntry[];
  /** False if the folder has more entries than the limit. */
  isComplete: boolean;
}
