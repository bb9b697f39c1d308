/** A kind as a generated cluster's discovery describes it. */
export interface ServedKind {
  group: string;
  resource: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
}
