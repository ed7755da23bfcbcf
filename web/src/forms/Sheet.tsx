import "./forms.css";
import type { ReactNode } from "react";
import type { ApiError } from "@/api/client";
import { DeadLink } from "@/publishing/parts";
import { SignIn } from "@/shell/SignIn";
import { chooseLanguage, language } from "@/text";
import { Button, Loaded } from "@/ui";

type SheetProps<T> = { query: { data: T | undefined; error: unknown }; children: (data: T) => ReactNode };

/** The frame of a page that people reach by a link, with or without an account. */
export function Sheet<T>({ query, children }: SheetProps<T>) {
  const error = query.error as ApiError | null;
  // Once it is on screen, what was typed stays there, whatever a later request says.
  if (!query.data && error?.status === 401) return <SignIn />;
  if (!query.data && error?.status === 404) return <DeadLink />;
  return (
    <main className="page sheet">
      <Loaded query={{ data: query.data, error }}>{children}</Loaded>
      <Button small kind="quiet" onClick={() => chooseLanguage(language === "zh" ? "en" : "zh")}>
        {language === "zh" ? "English" : "中文"}
      </Button>
    </main>
  );
}
