import { type Schemas, useApi } from "@/api/client";

export type Session = Schemas["Session"];
export type Role = Session["role"];

const RANKS: Role[] = ["runner", "builder", "admin"];

export const hasRole = (session: Session, role: Role = "runner") => RANKS.indexOf(session.role) >= RANKS.indexOf(role);

/** Left alone while signed out, so that a trip to a password manager does not clear the form. */
export const useSessionQuery = () =>
  useApi(
    "get",
    "/api/session",
    {},
    { staleTime: 60_000, refetchOnWindowFocus: ({ state }) => state.status === "success" },
  );

/** For pages inside the shell, which shows them only to someone who is signed in. */
export const useSession = () => useSessionQuery().data as Session;
