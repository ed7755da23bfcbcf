import { Cloud, HardDrive, type LucideIcon, PackageOpen, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api, must, queries, useAct, useApi } from "@/api/client";
import { t } from "@/text";
import { Button, Card, ErrorNotice, Loaded } from "@/ui";
import "./models.css";
import { ProfileDialog } from "./ProfileDialog";
import { freeName, type ModelView, type Profile, saveProfile } from "./profiles";

type Known = { known: ModelView[] };

/** The three ways to get a model. */
export function ModelPicker({ known }: Known) {
  const [isAdding, setAdding] = useState(false);
  return (
    <div className="model-ways">
      <Way icon={HardDrive} title={t("Found on this machine", "本机已有的模型")}>
        <Found known={known} />
      </Way>
      <Way icon={Cloud} title={t("A provider or a server", "模型服务商或自建服务")}>
        <p className="muted">
          {t(
            "OpenAI, Anthropic, DeepSeek, Qwen, Ollama, vLLM, or any OpenAI-compatible endpoint.",
            "DeepSeek、通义千问、OpenAI、Anthropic、Ollama、vLLM，或任何 OpenAI 兼容接口。",
          )}
        </p>
        <Button onClick={() => setAdding(true)}>{t("Connect", "连接")}</Button>
      </Way>
      <Way icon={PackageOpen} title={t("The built-in model", "内置模型")}>
        <Builtin />
      </Way>
      {isAdding && <ProfileDialog taken={known.map(({ name }) => name)} onClose={() => setAdding(false)} />}
    </div>
  );
}

const Way = ({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) => (
  <Card className="stack model-way" role="group" aria-label={title}>
    <h3>
      <Icon size={18} />
      {title}
    </h3>
    {children}
  </Card>
);

function Found({ known }: Known) {
  const found = useApi("get", "/api/model-setup/found");
  const taken = known.map(({ name }) => name);
  const use = useAct((profile: Profile) => saveProfile(freeName(profile.model, taken), profile));
  const isNew = ({ provider, model }: Profile) =>
    !known.some(({ profile }) => profile.provider === provider && profile.model === model);
  return (
    <Loaded query={found}>
      {(profiles) =>
        profiles.some(isNew) ? (
          <ul className="found-models">
            {profiles.filter(isNew).map((profile) => (
              <li key={`${profile.provider} ${profile.url} ${profile.model}`} className="spread">
                <span className="clip" title={profile.model}>
                  {freeName(profile.model, [])}
                </span>
                <Button small disabled={use.isPending} onClick={() => use.mutate(profile)}>
                  {t("Use", "使用")}
                </Button>
              </li>
            ))}
          </ul>
        ) : (
          <>
            <p className="muted">
              {profiles.length
                ? t("All that were found are already added.", "找到的模型都已添加。")
                : t(
                    "None was found. If you have Ollama, LM Studio, llama.cpp or vLLM, start it.",
                    "没有找到模型。如果装有 Ollama、LM Studio、llama.cpp 或 vLLM，请先启动它。",
                  )}
            </p>
            <Button icon={RefreshCw} busy={found.isFetching} onClick={() => found.refetch()}>
              {t("Search again", "重新查找")}
            </Button>
          </>
        )
      }
    </Loaded>
  );
}

const isBusy = (stage?: string) => stage === "download" || stage === "convert";

function Builtin() {
  const { data: download } = useApi(
    "get",
    "/api/model-setup/download",
    {},
    { refetchInterval: ({ state }) => isBusy(state.data?.stage) && 500, refetchIntervalInBackground: true },
  );
  const offer = useAct(() => must(api.POST("/api/model-setup/offer")), { quiet: true });
  const start = useAct((model: string) => must(api.POST("/api/model-setup/download", { body: { model } })), {
    onSuccess: () => offer.reset(),
  });
  const stage = download?.stage;
  const lastStage = useRef(stage);
  useEffect(() => {
    if (stage === "done" && lastStage.current && lastStage.current !== "done") queries.invalidateQueries();
    lastStage.current = stage;
  }, [stage]);

  if (download && isBusy(stage)) {
    return (
      <>
        <p className="muted">{download.message}</p>
        <progress aria-label={t("Progress", "进度")} max={download.total || 1} value={download.done || undefined} />
      </>
    );
  }
  if (offer.data) {
    const { model, size, message } = offer.data;
    return (
      <>
        <p>{message}</p>
        <Button kind="primary" busy={start.isPending} onClick={() => start.mutate(model)}>
          {size ? t("Download", "下载") : t("Use", "使用")}
        </Button>
      </>
    );
  }
  return (
    <>
      <p className="muted">
        {t(
          "Runs on this machine, with no account. Your data stays here. It is slower than a provider.",
          "在本机运行，无需账号，数据不出本机。速度比模型服务商慢。",
        )}
      </p>
      <ErrorNotice error={offer.error ?? (stage === "failed" ? download : null)} />
      <Button busy={offer.isPending} onClick={() => offer.mutate()}>
        {t("See the download size", "查看下载大小")}
      </Button>
    </>
  );
}
