// Every text that the page shows. Given some of them, it marks the elements that show those instead.
// The page is never told a secret that it does not already hold.
(marked) => {
  const holders = [];
  const visit = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (node.shadowRoot) visit(node.shadowRoot);
      if (node.nodeType === Node.TEXT_NODE) holders.push([node.data.trim(), node.parentElement ?? root.host]);
      else if (node.matches("input:not([type=password]), textarea")) holders.push([node.value, node]);
    }
  };
  visit(document);
  const shown = holders.filter(([text, element]) => text && !element.matches("script, style"));
  if (!marked) return JSON.stringify([...new Set(shown.map(([text]) => text))]);
  for (const [text, element] of shown) if (marked.includes(text)) element.setAttribute("data-sayso-secret", "");
}
