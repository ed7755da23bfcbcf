import "./shell.css";
import clsx from "clsx";
import { Lock } from "lucide-react";
import { Link, NavLink, Outlet, useMatches } from "react-router";
import { ApiError } from "@/api/client";
import { Account } from "@/team/Account";
import { t } from "@/text";
import { Empty, Loaded } from "@/ui";
import { type PageEntry, pages } from "./entries";
import logo from "./logo.svg";
import { SignIn } from "./SignIn";
import { hasRole, type Session, useSessionQuery } from "./session";

const linksFor = (session: Session) =>
  pages
    .flatMap(({ nav, path, role }) => (nav && hasRole(session, role) ? [{ ...nav, to: [path].flat()[0] }] : []))
    .sort((a, b) => a.order - b.order);

export function Shell() {
  const query = useSessionQuery();
  if (query.error instanceof ApiError && query.error.status === 401) return <SignIn />;
  return <Loaded query={query}>{(session) => <Frame session={session} />}</Loaded>;
}

function Frame({ session }: { session: Session }) {
  const page = useMatches().at(-1)?.handle as PageEntry | undefined;
  const links = linksFor(session);
  const refusal = (
    <div className="page">
      <Empty icon={Lock} title={t("Your role cannot open this page", "你的角色无权打开此页面")} />
    </div>
  );
  return (
    <div className={clsx("shell", page?.wide && "shell-wide")}>
      <a className="skip" href="#main">
        {t("Skip to the page", "跳到正文")}
      </a>
      <nav className="sidebar" aria-label={t("Main", "主导航")}>
        <Link to="/" className="brand" aria-label="Sayso">
          <img src={logo} alt="" width={26} height={26} />
          <span className="nav-label">Sayso</span>
        </Link>
        {links.map(({ to, label, icon: Icon, badge: Count }) => (
          <NavLink
            key={to}
            to={to}
            title={label}
            className={({ isActive }) => clsx("nav-link", (isActive || page?.nav?.label === label) && "active")}
          >
            <Icon size={18} />
            <span className="nav-label">{label}</span>
            {Count && <Count />}
          </NavLink>
        ))}
        <div className="sidebar-foot">
          <Account />
        </div>
      </nav>
      <main id="main">{hasRole(session, page?.role) ? <Outlet /> : refusal}</main>
    </div>
  );
}
