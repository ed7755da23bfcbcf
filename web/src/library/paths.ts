export const editorPath = (name: string) => `/workflows/${encodeURIComponent(name)}`;
