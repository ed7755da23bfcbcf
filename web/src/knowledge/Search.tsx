import { Search as SearchIcon } from "lucide-react";
import { useState } from "react";
import { useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Card, Loaded } from "@/ui";

export function Search({ name }: { name: string }) {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  const params = { path: { name }, query: { query } };
  const found = useApi("get", "/api/knowledge/{name}/search", { params }, { enabled: query !== "" });
  const label = t("Try a question, to see what a workflow would find", "输入一个问题，看看工作流会检索到什么");
  return (
    <div className="stack">
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          setQuery(typed.trim());
        }}
      >
        <div className="grow">
          <input
            type="search"
            aria-label={label}
            placeholder={label}
            onChange={({ target }) => setTyped(target.value)}
          />
        </div>
        <Button type="submit" icon={SearchIcon}>
          {t("Search", "检索")}
        </Button>
      </form>
      {query && (
        <Loaded query={found}>
          {(passages) =>
            passages.length ? (
              <Card className="list">
                {passages.map(({ citation, text }, index) => (
                  <figure key={index} className="stack tight">
                    <figcaption className="small knowledge-citation">{citation}</figcaption>
                    <p className="lines">{text.replace(/^#+ .*\n+/, "")}</p>
                  </figure>
                ))}
              </Card>
            ) : (
              <p className="muted">
                {t("Nothing was found. Try other words.", "没有找到相关内容，可以换个说法试试。")}
              </p>
            )
          }
        </Loaded>
      )}
    </div>
  );
}
