import { type Schemas, useApi } from "@/api/client";

export type Session = Schemas["Session"];
export type Role = Session["role"];

const RANKS: Role[] = ["runner", "builder", "admin"];

export const hasRole = (session: Session, role: Role = "runner") => RANKS.indexOf(session.role) >= RANKS.indexOf(role);

export const useSessionQuery = () => useApi("get", "/api/session", {}, { staleTime: 60_000 });

/** For pages inside the shell, which shows them only to someone who is signed in. */
export const useSession = () => useSessionQuery().data as Session;
