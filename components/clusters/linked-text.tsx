import type { ReactNode } from 'react';

const URL_IN_TEXT = /(https?:\/\/[^\s"'<>]*[^\s"'<>.,;:)])/;

/** Renders a credential plugin's prompt, with the URLs in it as links. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return text.split(URL_IN_TEXT).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <a key={index} href={part} target="_blank" rel="noreferrer" className="link underline">
        {part}
      </a>
    ),
  );
}
