import clsx from "clsx";
import { type ComponentProps, type ReactNode, useEffect } from "react";

export function useTitle(title: string | undefined) {
  useEffect(() => {
    document.title = title ? `${title} · Sayso` : "Sayso";
  }, [title]);
}

type Headed = { title: ReactNode; description?: ReactNode; actions?: ReactNode; children?: ReactNode };

function Header({ as: Heading, title, description, actions }: Headed & { as: "h1" | "h2" }) {
  return (
    <header className="spread">
      <div>
        <Heading>{title}</Heading>
        {description && <p className="muted">{description}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
  );
}

export function Page({ children, ...header }: Headed) {
  useTitle(typeof header.title === "string" ? header.title : undefined);
  return (
    <div className="page">
      <Header as="h1" {...header} />
      {children}
    </div>
  );
}

export function Section({ children, ...header }: Headed) {
  return (
    <section className="section stack">
      <Header as="h2" {...header} />
      {children}
    </section>
  );
}

export const Card = ({ className, ...rest }: ComponentProps<"div">) => (
  <div className={clsx("card", className)} {...rest} />
);

type TabsProps<Id> = { tabs: readonly { id: Id; label: ReactNode }[]; value: Id; onChange: (id: NoInfer<Id>) => void };

export function Tabs<Id extends string>({ tabs, value, onChange }: TabsProps<Id>) {
  return (
    <div className="tabs" role="tablist">
      {tabs.map(({ id, label }) => (
        <button key={id} type="button" role="tab" aria-selected={id === value} onClick={() => onChange(id)}>
          {label}
        </button>
      ))}
    </div>
  );
}
