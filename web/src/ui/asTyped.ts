type Node = {
  type: string;
  value?: string;
  children?: Node[];
  position?: { start: { offset?: number } };
};

const MARKERS: Record<string, string> = { emphasis: "*", strong: "**" };

/** A remark plug-in for text that was not written as Markdown: 2*12*3 keeps its stars, and a line break stays one. */
export const asTyped = () => (tree: Node, source: { toString(): string }) => {
  const text = source.toString();
  const kept = (node: Node): Node[] => {
    if (node.type === "text") {
      return (node.value ?? "")
        .split("\n")
        .flatMap((value, at) => [...(at ? [{ type: "break" }] : []), { type: "text", value }]);
    }
    node.children = node.children?.flatMap(kept);
    const [marker, at = 0] = [MARKERS[node.type], node.position?.start.offset];
    const isSum =
      marker && /[\w)]\**$/.test(text.slice(Math.max(0, at - 3), at)) && /^\*+[\w(]/.test(text.slice(at, at + 6));
    const star = { type: "text", value: marker };
    return isSum ? [star, ...(node.children ?? []), star] : [node];
  };
  kept(tree);
};
