import { Link } from "react-router";
import { type Schemas, useApi } from "@/api/client";
import { type Graph, indexOf } from "@/editor/core/document";
import { FamilyMark } from "@/library/FamilyMark";
import { t } from "@/text";
import { Badge, Card, Loaded, Section } from "@/ui";

const NEEDS: Record<string, string> = {
  model: t("Needs a model", "需要模型"),
  browser: t("Needs a browser", "需要浏览器"),
  channel: t("Needs a channel", "需要消息渠道"),
  knowledge: t("Needs a knowledge base", "需要知识库"),
};

export const Needs = ({ example }: { example: Schemas["Example"] }) =>
  example.needs.map((need) => <Badge key={need}>{NEEDS[need] ?? t(`Needs: ${need}`, `需要：${need}`)}</Badge>);

export function Examples() {
  const examples = useApi("get", "/api/examples");
  return (
    <Section
      title={t("Start from an example", "从示例开始")}
      description={t("Each comes with sample data, so you can run it now.", "每个示例都带有样例数据，可以直接运行。")}
    >
      <Loaded query={examples}>
        {(all) => (
          <div className="grid">
            {all.map((example) => (
              <Card key={example.id} className="stack tight linked">
                <div className="spread">
                  <FamilyMark
                    types={[...indexOf(example.document as unknown as Graph).values()].map(({ node }) => node.type)}
                  />
                  <Link to={`/examples/${example.id}`} className="covering grow">
                    {example.title}
                  </Link>
                </div>
                <p className="small muted">{example.summary}</p>
                {example.needs.length > 0 && (
                  <div className="row">
                    <Needs example={example} />
                  </div>
                )}
              </Card>
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}
