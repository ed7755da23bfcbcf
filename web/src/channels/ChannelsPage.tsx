import { Inbox, Send } from "lucide-react";
import { api, byName, must, useApi } from "@/api/client";
import { ConnectionList } from "@/connections/ConnectionList";
import { t } from "@/text";
import { Loaded, Page } from "@/ui";

export default function ChannelsPage() {
  return (
    <Page
      title={t("Channels", "渠道")}
      description={t(
        "Where workflows send messages. Keys and passwords are stored encrypted.",
        "工作流发送消息的去处。密钥和密码加密保存。",
      )}
    >
      <Channels />
      <Mailboxes />
    </Page>
  );
}

function Channels() {
  const types = useApi("get", "/api/channel-types");
  const channels = useApi("get", "/api/channels");
  const list = (known: NonNullable<typeof types.data>) => (
    <Loaded query={channels}>
      {(connections) => (
        <ConnectionList
          icon={Send}
          usedAs="channel"
          words={{
            title: t("Sending messages", "发送消息"),
            description: t(
              "DingTalk, WeCom, Feishu, Slack, email and more. A channel can also be notified when a run waits or fails.",
              "钉钉、企业微信、飞书、Slack、邮件等。工作流等待处理或定时运行失败时，也可以通知到渠道。",
            ),
            add: t("Add a channel", "添加渠道"),
            none: t("No channels yet", "还没有渠道"),
            nameHint: t(
              "What you would call it in a request, such as sales group.",
              "平时怎么称呼就怎么写，例如“销售群”。",
            ),
            test: t("Send a test", "发送测试消息"),
          }}
          types={known}
          connections={connections}
          save={(name, body) => api.PUT("/api/channels/{name}", { ...byName(name), body })}
          remove={(name) => api.DELETE("/api/channels/{name}", byName(name))}
          test={async (name) => {
            await api.POST("/api/channels/{name}/test", byName(name));
            return t("The test message was accepted.", "对方已接收测试消息。");
          }}
        />
      )}
    </Loaded>
  );
  return <Loaded query={types}>{list}</Loaded>;
}

function Mailboxes() {
  const types = useApi("get", "/api/mailbox-types");
  const mailboxes = useApi("get", "/api/mailboxes");
  const list = (known: NonNullable<typeof types.data>) => (
    <Loaded query={mailboxes}>
      {(connections) => (
        <ConnectionList
          icon={Inbox}
          usedAs="mailbox"
          words={{
            title: t("Reading mail", "收取邮件"),
            description: t(
              "Mailboxes whose mail and attachments workflows may read.",
              "工作流可以从这些邮箱读取邮件和附件。",
            ),
            add: t("Add a mailbox", "添加邮箱"),
            none: t("No mailboxes yet", "还没有邮箱"),
            nameHint: t("Such as invoices.", "例如“发票邮箱”。"),
            test: t("Test sign-in", "测试登录"),
          }}
          types={known}
          connections={connections}
          save={(name, body) => api.PUT("/api/mailboxes/{name}", { ...byName(name), body })}
          remove={(name) => api.DELETE("/api/mailboxes/{name}", byName(name))}
          test={async (name) => {
            const folders = (await must(api.GET("/api/mailboxes/{name}/folders", byName(name)))).join(", ");
            return t(`Signed in. Folders: ${folders}`, `登录成功。文件夹：${folders}`);
          }}
        />
      )}
    </Loaded>
  );
  return <Loaded query={types}>{list}</Loaded>;
}
