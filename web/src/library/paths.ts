/** A workflow's editor, or one of its other pages. A workflow with no name yet is a new one. */
export const workflowPath = (name: string | null, page?: "evaluate" | "publish" | "export") =>
  name === null ? "/new" : `/workflows/${encodeURIComponent(name)}${page ? `/${page}` : ""}`;
