'use client';

import { Bug } from 'lucide-react';
import type { ReactNode } from 'react';
import { CONNECTION_LOST } from '@/components/data/http';
import { Button } from '@/components/ui/button';
import { StateMessage } from '@/components/ui/state-message';

export default function ErrorPage(props: { error: Error; reset: () => void }): ReactNode {
  return (
    <StateMessage
      icon={Bug}
      title="This page could not be drawn"
      actions={<Button onClick={props.reset}>Try again</Button>}
    >
      {props.error.name === 'ChunkLoadError'
        ? `${CONNECTION_LOST} Reload the page once it is back.`
        : props.error.message}
    </StateMessage>
  );
}
