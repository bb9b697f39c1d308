import * as z from 'zod';

/** kubectl treats null and the empty string as unset. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());

const text = optional(z.string());
const flag = optional(z.stringbool());
const texts = optional(z.array(z.string()));

export const clusterSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
});

export const execSchema = z.object({
  apiVersion: text,
  command: z.string().min(1),
  args: texts,
  env: optional(z.array(z.object({ name: z.string(), value: text }))),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});

export const userSchema = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': optional(z.record(z.string(), z.array(z.string()))),
  exec: optional(execSchema),
  'auth-provider': optional(
    z.object({ name: z.string(), config: optional(z.record(z.string(), text)) }),
  ),
});

export const contextSchema = z.object({ cluster: text, user: text, namespace: text });

export type ClusterEntry = z.output<typeof clusterSchema>;
export type UserEntry = z.output<typeof userSchema>;
