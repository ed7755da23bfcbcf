import "./settings.css";
import { lazy, Suspense } from "react";
import { Navigate, NavLink, useParams } from "react-router";
import { sections } from "@/shell/entries";
import { hasRole, useSession } from "@/shell/session";
import { t } from "@/text";
import { Page } from "@/ui";

const all = sections.map((section) => ({ ...section, Content: lazy(section.load) }));

export default function SettingsPage() {
  const session = useSession();
  const { section: id } = useParams();
  const allowed = all.filter((section) => hasRole(session, section.role));
  const shown = allowed.find((section) => section.id === id);
  if (!shown) return <Navigate to={`/settings/${allowed[0].id}`} replace />;
  return (
    <Page title={t("Settings", "设置")}>
      <div className="settings">
        <nav aria-label={t("Settings", "设置")}>
          {allowed.map(({ id, label, icon: Icon }) => (
            <NavLink key={id} to={`/settings/${id}`} className="nav-link">
              <Icon size={16} />
              {label}
            </NavLink>
          ))}
        </nav>
        <div className="stack grow">
          <Suspense key={id}>
            <shown.Content />
          </Suspense>
        </div>
      </div>
    </Page>
  );
}
