/** Whether a file of a folder is worth sending to an import. */
export function isImportable(path: string): boolean {
  if (/(^|\/)(testdata|actions|\.git)\/|(^|\/)health_test\.yaml$/.test(path)) return false;
  return /(^|\/)health\.lua$|\.(ya?ml|json)$/i.test(path);
}
