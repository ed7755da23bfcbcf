let tray: HTMLElement | undefined;

/** A passing message. One about a failure stays long enough to be read. */
export function toast(text: string, tone?: "bad") {
  tray ??= document.body.appendChild(
    Object.assign(document.createElement("div"), { className: "toasts", popover: "manual", role: "status" }),
  );
  const message = Object.assign(document.createElement("div"), { className: "toast", textContent: text });
  if (tone) message.dataset.tone = tone;
  // Showing it again puts it above any dialog opened since.
  tray.togglePopover(false);
  tray.togglePopover(true);
  tray.append(message);
  setTimeout(() => message.remove(), tone ? 9000 : 3000);
}
