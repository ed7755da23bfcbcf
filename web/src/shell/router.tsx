import { RefreshCw } from "lucide-react";
import { createBrowserRouter, type RouteObject, useRouteError } from "react-router";
import { t } from "@/text";
import { Button, Empty } from "@/ui";
import { Loading } from "@/ui/states";
import { type PageEntry, pages } from "./entries";
import { Missing } from "./Missing";
import { Shell } from "./Shell";

const NoSuchPage = () => <Missing title={t("There is no such page", "页面不存在")} />;

function Broken() {
  const error = useRouteError();
  const reload = <Button onClick={() => location.reload()}>{t("Reload", "重新加载")}</Button>;
  return (
    <div className="page">
      <Empty icon={RefreshCw} title={t("This page could not be shown", "页面无法显示")} action={reload}>
        {String(error)}
      </Empty>
    </div>
  );
}

const routesOf = (page: PageEntry): RouteObject[] =>
  [page.path].flat().map((path) => ({
    path,
    handle: page,
    ErrorBoundary: Broken,
    lazy: async () => ({ Component: (await page.load()).default }),
  }));

export const router = createBrowserRouter([
  {
    ErrorBoundary: Broken,
    HydrateFallback: Loading,
    children: [
      ...pages.filter((page) => page.open).flatMap(routesOf),
      {
        Component: Shell,
        children: [...pages.filter((page) => !page.open).flatMap(routesOf), { path: "*", Component: NoSuchPage }],
      },
    ],
  },
]);
