import { api, must } from "@/api/client";
import { t } from "@/text";

/** A request to try. One that is about a file brings a sample, unless the person has attached their own. */
export type Starter = { label: string; request: string; sample?: () => Promise<File> };

async function orders() {
  const path = { id: "sales-by-region", name: t("orders.csv", "订单.csv") };
  return new File(
    [await must(api.GET("/api/examples/{id}/files/{name}", { params: { path }, parseAs: "blob" }))],
    path.name,
  );
}

export const STARTERS: Starter[] = [
  {
    label: t("Sum up a sheet", "汇总表格"),
    request: t(
      "Add up the quantity in this file by region, and save it as Excel. I need this every week.",
      "把这个文件里的数量按地区汇总，保存为 Excel。我每周都要用。",
    ),
    sample: orders,
  },
  {
    label: t("Analyse a file", "分析文件"),
    request: t("Analyse this sales file. ", "分析这份销售数据。"),
    sample: orders,
  },
  {
    label: t("Set up an approval", "搭建审批"),
    request: t(
      "Make a workflow that takes an amount. If the amount is over 5000, ask for approval.",
      "做一个工作流：输入金额，如果金额超过 5000，就需要审批。",
    ),
  },
];
