import { CopyButton } from "./buttons";

export const Copyable = ({ text }: { text: string }) => (
  <div className="copyable">
    <pre>{text}</pre>
    <CopyButton text={text} />
  </div>
);
