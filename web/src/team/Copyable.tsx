import { CopyButton } from "@/ui";
import "./team.css";

export const Copyable = ({ text }: { text: string }) => (
  <div className="copyable">
    <pre>{text}</pre>
    <CopyButton text={text} />
  </div>
);
