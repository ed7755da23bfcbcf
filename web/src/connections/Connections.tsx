import { Plug } from "lucide-react";
import { api, byName, must, type Schemas, useApi } from "@/api/client";
import { pick, t } from "@/text";
import { Badge, Copyable, Loaded } from "@/ui";
import { ConnectButton } from "./ConnectButton";
import { ConnectionList } from "./ConnectionList";

const WORDS = {
  title: t("Connections", "连接"),
  description: t(
    "How Sayso signs in to other systems. Passwords and tokens are stored encrypted, and never shown.",
    "Sayso 登录其他系统的方式。密码和令牌加密保存，不会显示。",
  ),
  add: t("Add a connection", "添加连接"),
  none: t("No connections yet", "还没有连接"),
  nameHint: t("What you call the system, such as erp.", "平时怎么称呼这个系统就怎么写，例如“进销存”。"),
  test: t("Test", "测试"),
};

const STATES = {
  signed_in: <Badge tone="good">{t("Signed in", "已登录")}</Badge>,
  not_signed_in: <Badge tone="warn">{t("Not signed in yet", "尚未登录")}</Badge>,
  expired: <Badge tone="bad">{t("Needs signing in again", "需要重新登录")}</Badge>,
};

function List({ all, types, redirect_uri }: { all: Schemas["SiteView"][] } & Schemas["ConnectionTypes"]) {
  const labelOf = (type: string) => types.filter((each) => each.type === type).map(({ label }) => pick(label));
  return (
    <>
      <ConnectionList
        usedAs="connection"
        icon={Plug}
        words={WORDS}
        types={types}
        connections={all}
        describe={({ type, settings }) => [...labelOf(type), settings.url ?? settings.host].join(" · ")}
        save={(name, body) => api.PUT("/api/connections/{name}", { ...byName(name), body })}
        remove={(name) => api.DELETE("/api/connections/{name}", byName(name))}
        test={(name) => must(api.POST("/api/connections/{name}/test", byName(name)))}
        beside={(name, mayChange) => {
          const state = all.find((each) => each.name === name)?.state ?? "ready";
          return (
            state !== "ready" && (
              <>
                {STATES[state]}
                {mayChange && <ConnectButton name={name} isNeeded={state !== "signed_in"} />}
              </>
            )
          );
        }}
      />
      <p className="small muted">
        {t(
          "To sign in with the browser, give the other system this redirect address:",
          "如需在浏览器中登录，请在对方系统中登记这个回调地址：",
        )}
      </p>
      <Copyable text={redirect_uri} />
    </>
  );
}

export default function Connections() {
  const [types, connections] = [useApi("get", "/api/connection-types"), useApi("get", "/api/connections")];
  return (
    <Loaded query={types}>
      {(known) => <Loaded query={connections}>{(all) => <List all={all} {...known} />}</Loaded>}
    </Loaded>
  );
}
