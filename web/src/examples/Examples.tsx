import { Link } from "react-router";
import { type Schemas, useApi } from "@/api/client";
import { type Graph, indexOf } from "@/editor/core/document";
import { FamilyMark } from "@/library/FamilyMark";
import { t } from "@/text";
import { Card, Loaded, Section } from "@/ui";

type Example = Schemas["Example"];

export function Examples() {
  return (
    <Loaded query={useApi("get", "/api/examples")}>
      {(all) => (
        <>
          <Section
            title={t("Start from an example", "从示例开始")}
            description={t(
              "Each comes with sample data, so you can run it now.",
              "每个示例都带有样例数据，可以直接运行。",
            )}
          >
            <Cards examples={all.filter(({ needs }) => !needs.length)} />
          </Section>
          <Section title={t("These need some setup", "稍作准备即可运行")}>
            <Cards examples={all.filter(({ needs }) => needs.length)} />
          </Section>
        </>
      )}
    </Loaded>
  );
}

const Cards = ({ examples }: { examples: Example[] }) => (
  <div className="grid">
    {examples.map(({ id, title, summary, document }) => (
      <Card key={id} className="stack tight linked">
        <div className="spread">
          <FamilyMark types={[...indexOf(document as unknown as Graph).values()].map(({ node }) => node.type)} />
          <Link to={`/examples/${id}`} className="covering grow">
            {title}
          </Link>
        </div>
        <p className="small muted">{summary}</p>
      </Card>
    ))}
  </div>
);
