import { Ellipsis, type LucideIcon } from "lucide-react";
import { type MouseEvent, type ReactNode, useId, useRef } from "react";
import { Button, type ButtonProps, IconButton } from "./buttons";

const ROOM_FOR_ITEMS_PX = 280;

export function Menu({ label, icon = Ellipsis, children }: { label: string; icon?: LucideIcon; children: ReactNode }) {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const place = ({ currentTarget }: MouseEvent) => {
    const { top, bottom, left, right } = currentTarget.getBoundingClientRect();
    const vertical = innerHeight - bottom > ROOM_FOR_ITEMS_PX ? `top:${bottom + 4}` : `bottom:${innerHeight - top + 4}`;
    const horizontal = right > innerWidth / 2 ? `right:${innerWidth - right}` : `left:${left}`;
    if (menu.current) menu.current.style.cssText = `${vertical}px;${horizontal}px`;
  };
  return (
    <>
      <IconButton icon={icon} label={label} popoverTarget={id} onClick={place} />
      <div ref={menu} id={id} popover="auto" className="menu" onClickCapture={() => menu.current?.togglePopover(false)}>
        {children}
      </div>
    </>
  );
}

export const MenuItem = (props: ButtonProps) => <Button kind="quiet" {...props} />;
