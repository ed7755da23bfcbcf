import { useApi } from "@/api/client";
import { bytes } from "@/format";
import { chooseTheme, chosenTheme, type Theme } from "@/shell/theme";
import { chooseLanguage, chosenLanguage, type Language, t } from "@/text";
import { Card, Field, Loaded, Section } from "@/ui";

export default function General() {
  const about = useApi("get", "/api/about");
  return (
    <>
      <Section
        title={t("Language and theme", "语言与主题")}
        description={t("For this browser only.", "仅对当前浏览器生效。")}
      >
        <Card className="grid">
          <Field label={t("Language", "语言")}>
            <select
              defaultValue={chosenLanguage}
              onChange={({ target }) => chooseLanguage((target.value || undefined) as Language)}
            >
              <option value="">{t("Browser default", "跟随浏览器")}</option>
              <option value="en">English</option>
              <option value="zh">简体中文</option>
            </select>
          </Field>
          <Field label={t("Theme", "主题")}>
            <select
              defaultValue={chosenTheme()}
              onChange={({ target }) => chooseTheme((target.value || undefined) as Theme)}
            >
              <option value="">{t("System default", "跟随系统")}</option>
              <option value="light">{t("Light", "浅色")}</option>
              <option value="dark">{t("Dark", "深色")}</option>
            </select>
          </Field>
        </Card>
      </Section>
      <Section title={t("This server", "本服务")}>
        <Loaded query={about}>
          {({ version, public_url, max_upload_bytes }) => (
            <Card className="list">
              {[
                [t("Version", "版本"), version],
                [t("Address in links", "链接使用的地址"), public_url],
                [t("Max upload size", "上传大小上限"), bytes(max_upload_bytes)],
              ].map(([label, value]) => (
                <div key={label} className="spread">
                  <span className="muted">{label}</span>
                  {value}
                </div>
              ))}
            </Card>
          )}
        </Loaded>
      </Section>
    </>
  );
}
