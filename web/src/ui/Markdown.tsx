import { lazy, Suspense } from "react";
import { asTyped } from "./asTyped";

const Rendered = lazy(async () => {
  const [{ default: ReactMarkdown }, { default: gfm }] = await Promise.all([
    import("react-markdown"),
    import("remark-gfm"),
  ]);
  return {
    default: ({ text }: { text: string }) => (
      <ReactMarkdown
        remarkPlugins={[[gfm, { singleTilde: false }], asTyped]}
        components={{
          // Loading an image would tell its host that the text was read, and whatever its address holds.
          img: ({ alt }) => alt,
          a: ({ href, children }) => (
            <a href={href} target="_blank" rel="noreferrer">
              {children}
            </a>
          ),
        }}
      >
        {text}
      </ReactMarkdown>
    ),
  };
});

/** HTML in the text is shown as text. */
export const Markdown = ({ text }: { text: string }) => (
  <div className="markdown">
    <Suspense fallback={<p className="lines">{text}</p>}>
      <Rendered text={text} />
    </Suspense>
  </div>
);
