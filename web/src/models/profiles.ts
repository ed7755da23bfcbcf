import { api, must, type Schemas } from "@/api/client";

export type Profile = Schemas["Profile"];
export type ModelView = Schemas["ModelView"];
export type Routing = Schemas["Routing"];

export const BLANK: Profile = {
  provider: "compatible",
  model: "",
  url: "",
  purpose: "chat",
  is_local: null,
  local_only: false,
  is_small: null,
  structured: null,
  thinking: null,
  workspace: "",
  context_tokens: null,
  max_tokens: null,
  timeout_s: null,
  input_price: null,
  output_price: null,
};

/** A name for a new profile, from its model's, that no other has. */
export function freeName(model: string, taken: string[]) {
  const stem =
    (model.split(/[/\\]/).findLast(Boolean) ?? "")
      .replace(/\.gguf$/, "")
      .slice(0, 90)
      .trim() || "model";
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem} ${number}`;
  return name;
}

export const saveProfile = (name: string, profile: Profile, key: string | null = null) =>
  must(api.PUT("/api/models/{name}", { params: { path: { name } }, body: { profile, key } }));

export const saveRouting = (body: Routing) => must(api.PUT("/api/model-setup/routing", { body }));
