// What is needed to name an element, and to guess what a click on it does.
(it) => {
  const words = (element) => (element?.innerText ?? "").trim().replace(/\s+/g, " ");
  const form = it.form ?? it.closest("form");
  const quoted = (name) => it.getAttribute(name) && `${it.localName}[${name}=${JSON.stringify(it.getAttribute(name))}]`;
  // An id with a run of digits or a colon was made by a framework, and will differ next time.
  const id = (element) => /^[A-Za-z][\w-]*$/.test(element.getAttribute("id") ?? "") && !/\d{3}/.test(element.id) && `#${element.id}`;
  const path = (element) => {
    if (!element.parentElement) return element.localName;
    const twins = [...element.parentElement.children].filter((other) => other.localName === element.localName);
    const place = twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : "";
    return id(element) || `${path(element.parentElement)} > ${element.localName}${place}`;
  };
  let around = it.parentElement;
  for (let up = 0; up < 3 && around && !form && !around.querySelector("input"); up++) around = around.parentElement;
  return {
    tag: it.localName,
    type: it.matches("input, button") ? it.type : "",
    text: words(it).slice(0, 80),
    href: it.getAttribute("href") ?? "",
    is_download: it.hasAttribute("download"),
    is_editable: it.matches(":read-write"),
    has_handler: it.matches("[onclick], [data-method], [data-turbo-method], [data-confirm], [hx-post], [hx-delete]"),
    form_method: form ? (it.getAttribute("formmethod") ?? form.getAttribute("method") ?? "").toLowerCase() : "",
    passwords: (form ?? around)?.querySelectorAll("[type=password]").length ?? 0,
    submit: ((button) => words(button) || button?.value || "")(form?.querySelector("button:not([type=button]), [type=submit]")),
    options: it.localName === "select" ? [...it.options].slice(0, 100).map((option) => option.label) : [],
    row: words(it.closest("tr")?.cells[0]).slice(0, 60),
    css: [quoted("data-testid"), id(it), quoted("name"), quoted("placeholder")].filter(Boolean),
    path: path(it),
  };
}
