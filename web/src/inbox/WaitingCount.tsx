import { useApi } from "@/api/client";

const MOST = 99;

export function WaitingCount() {
  const { data } = useApi("get", "/api/inbox", { params: { query: { limit: MOST } } }, { refetchInterval: 10_000 });
  if (!data?.questions.length) return null;
  return <span className="nav-count">{data.next ? `${MOST}+` : data.questions.length}</span>;
}
