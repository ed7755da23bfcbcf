/** Words are written as pairs where they are used, so neither language can lack one. */

export type Language = "en" | "zh";

// A cookie, so that the server words its messages in the same language.
const COOKIE = "sayso_language";

export const chosenLanguage = globalThis.document?.cookie.match(`${COOKIE}=(en|zh)`)?.[1] as Language | undefined;

const browserLocale = globalThis.navigator?.language ?? "en";

export const language: Language = chosenLanguage ?? (browserLocale.toLowerCase().startsWith("zh") ? "zh" : "en");

/** For dates and numbers. An English speaker keeps their own region's order of day and month. */
export const locale = language === "zh" ? "zh-CN" : /^en-[A-Z]{2}$/.test(browserLocale) ? browserLocale : "en";

export const t = (en: string, zh: string) => (language === "zh" ? zh : en);

export const pick = (words: { en: string; zh: string }) => words[language];

/** With none, the browser's language counts again. */
export function chooseLanguage(chosen?: Language) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `${COOKIE}=${chosen ?? ""}; path=/; samesite=lax; max-age=${chosen ? 365 * 86_400 : 0}`;
  location.reload();
}
