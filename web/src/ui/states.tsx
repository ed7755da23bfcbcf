import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/text";

export type Tone = "good" | "warn" | "bad" | "info";

export const Badge = ({ tone, children }: { tone?: Tone; children: ReactNode }) => (
  <span className="badge" data-tone={tone}>
    {children}
  </span>
);

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info };

export function Notice({ tone = "info", title, children }: { tone?: Tone; title?: ReactNode; children?: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon size={16} />
      <div className="stack tight grow">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
    </div>
  );
}

type Failure = { message: string; problems?: { node: string | null; message: string }[] };

/** Nothing, if there is no error. */
export function ErrorNotice({ error }: { error: Failure | null | undefined }) {
  if (!error) return null;
  const problems = error.problems?.length ? error.problems : [{ node: null, message: error.message }];
  return (
    <Notice tone="bad">
      {problems.map(({ node, message }, index) => (
        <p key={index}>
          {node && <code>{node}</code>} {message}
        </p>
      ))}
    </Notice>
  );
}

type EmptyProps = { icon?: LucideIcon; title: ReactNode; action?: ReactNode; children?: ReactNode };

export const Empty = ({ icon: Icon, title, action, children }: EmptyProps) => (
  <div className="empty">
    {Icon && <Icon size={22} />}
    <h2>{title}</h2>
    {children && <div className="muted">{children}</div>}
    {action && <div className="row">{action}</div>}
  </div>
);

export const Spinner = ({ size = 18 }: { size?: number }) => (
  <LoaderCircle size={size} className="spin" role="img" aria-label={t("Loading", "加载中")} />
);

export const Loading = () => (
  <div className="waiting-for-data">
    <Spinner />
  </div>
);

type LoadedProps<T> = { query: { data: T | undefined; error: Failure | null }; children: (data: T) => ReactNode };

export function Loaded<T>({ query, children }: LoadedProps<T>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorNotice error={query.error} /> : <Loading />;
}
