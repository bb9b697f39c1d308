import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useForgetEditDrafts } from '@/components/actions/use-edit-draft';
import { announceSignOut } from '@/components/data/data-provider';
import { deleteAt, postJson, urlOf } from '@/components/data/http';

export function useSignOut(): UseMutationResult<void, Error, void> {
  const forgetDrafts = useForgetEditDrafts();
  return useMutation({
    async mutationFn() {
      const { next } = (await (await postJson('/api/signout', {})).json()) as { next: string };
      forgetDrafts();
      announceSignOut();
      location.assign(next);
    },
  });
}

export function useRevokeCredential(): UseMutationResult<void, Error, string> {
  return useMutation({ mutationFn: (id) => deleteAt(urlOf('/api/credentials', { id })) });
}
