import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** A part of the side panel that opens. It opens by itself when it comes to matter, and never closes by itself. */
export function Fold({ title, matters, children }: { title: string; matters?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState<boolean>();
  if (matters && isOpen === undefined) setOpen(true);
  return (
    <details className="ed-fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="grow">{title}</span>
        <ChevronRight size={14} aria-hidden />
      </summary>
      {isOpen && <div className="ed-part">{children}</div>}
    </details>
  );
}
