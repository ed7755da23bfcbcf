export type Theme = "light" | "dark";

const KEY = "sayso.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function chosenTheme() {
  try {
    return (localStorage.getItem(KEY) ?? undefined) as Theme | undefined;
  } catch {
    // A browser may deny storage to a chat page that another site embeds.
    return undefined;
  }
}

function apply() {
  document.documentElement.dataset.theme = chosenTheme() ?? (prefersDark.matches ? "dark" : "light");
}

/** With none, the system's setting counts again. */
export function chooseTheme(theme?: Theme) {
  if (theme) localStorage.setItem(KEY, theme);
  else localStorage.removeItem(KEY);
  apply();
}

prefersDark.addEventListener("change", apply);
apply();
