import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import type { ApiError } from "@/api/client";
import { t } from "@/text";
import { Button, Empty, Loaded, useTitle } from "@/ui";

/** The page for an address that names nothing. */
export function Missing({
  title,
  to = "/",
  label = t("Home", "首页"),
}: {
  title: string;
  to?: string;
  label?: string;
}) {
  useTitle(title);
  return (
    <div className="page">
      <Empty icon={Compass} title={title} action={<Button to={to}>{label}</Button>}>
        {t(
          "It may have been renamed or deleted, or the link may be incomplete.",
          "它可能已被改名或删除，也可能是链接不完整。",
        )}
      </Empty>
    </div>
  );
}

type SubjectProps<T> = {
  query: { data: T | undefined; error: { message: string } | null };
  missing: ReactNode;
  children: (data: T) => ReactNode;
};

/** As `Loaded`, for the one thing that a whole page is about. */
export function Subject<T>({ query, missing, children }: SubjectProps<T>) {
  if (query.data !== undefined) return children(query.data);
  if ((query.error as ApiError | null)?.status === 404) return missing;
  return (
    <div className="page">
      <Loaded query={query}>{children}</Loaded>
    </div>
  );
}
