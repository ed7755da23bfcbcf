/** A page or a settings section joins the app by having a file: pages/NAME.page.tsx or settings/NAME.section.tsx. */

import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Role } from "./session";

type Load = () => Promise<{ default: ComponentType }>;

export type PageEntry = {
  path: string | string[];
  load: Load;
  nav?: { label: string; icon: LucideIcon; order: number; badge?: ComponentType };
  role?: Role;
  /** Shown to anyone, and without the shell. */
  open?: boolean;
  /** Needs the room, so the sidebar shows only its icons. */
  wide?: boolean;
};

export type SectionEntry = { id: string; label: string; icon: LucideIcon; order: number; role?: Role; load: Load };

export const pages = Object.values(
  import.meta.glob<PageEntry>("../pages/*.page.tsx", { eager: true, import: "default" }),
);

export const sections = Object.values(
  import.meta.glob<SectionEntry>("../settings/*.section.tsx", { eager: true, import: "default" }),
).sort((a, b) => a.order - b.order);
