import { type ComponentType, lazy, Suspense } from "react";

/** One component that shows the default export of every file in a glob, such as all those named NAME.run.tsx. */
export function slot<Props extends object>(files: Record<string, () => Promise<unknown>>) {
  const parts = Object.values(files).map((load) => lazy(load as () => Promise<{ default: ComponentType<Props> }>));
  return (props: Props) =>
    parts.map((Part, index) => (
      <Suspense key={index}>
        <Part {...props} />
      </Suspense>
    ));
}
