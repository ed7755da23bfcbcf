// What is on the page, and the state of the elements that a selector matched: the fields of `Sight`.
(matches, { need, scrollsByWheel }) => {
  const shows = (element) => {
    const box = element.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && element.checkVisibility({ visibilityProperty: true });
  };
  const all = (selector) => [...document.querySelectorAll(selector)].filter(shows);
  const words = (element) => (element.innerText ?? element.textContent).trim();
  const visible = matches.filter(shows);
  const it = visible[0] ?? matches[0];

  let clearPoint = null;
  const cover = () => {
    const hit = (across = 0.5, down = 0.5) => {
      const box = it.getClientRects()[0];
      const top = it.getRootNode().elementFromPoint(box.x + box.width * across, box.y + box.height * down);
      return top && [it, ...(it.labels ?? []), it.closest("button, a")].some((own) => own?.contains(top)) ? it : top;
    };
    if (hit() === it || (scrollsByWheel && !hit())) return null;
    it.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const top = hit();
    if (!top || top === it) return null;
    // Where only its middle is covered, a person would click the part that shows.
    for (const across of [0.5, 0.1, 0.9])
      for (const down of [0.5, 0.1, 0.9])
        if (it.getClientRects().length === 1 && hit(across, down) === it) {
          const box = it.getBoundingClientRect();
          clearPoint = { x: box.width * across - it.clientLeft, y: box.height * down - it.clientTop };
          return null;
        }
    return words(top).slice(0, 1000) || top.localName;
  };

  const isField = it?.matches("input:not([type=submit], [type=button]), textarea, select");
  const target = it && {
    attached: matches.length,
    visible: visible.length,
    is_enabled: !it.matches(":disabled") && !it.closest("[aria-disabled=true], button:disabled, .disabled, .is-disabled"),
    is_editable: (it.control ?? it).matches(":read-write, [type=range], [type=color]"),
    is_button: !!it.closest("button, [role=button], [type=submit], [type=button], [type=image], [class*=btn]"),
    is_field: isField,
    is_busy: !!it.closest("[aria-busy=true]"),
    covered_by: need === "clickable" && visible.length === 1 ? cover() : null,
    text: (it.matches("input, textarea") ? it.value : words(it)).slice(0, 100000),
    max_length: it.maxLength > 0 ? it.maxLength : null,
    choices: it.localName === "select" ? [...it.options].flatMap((option) => [option.label, option.value]) : null,
  };

  const boxes = "input:is(:not([type]), [type=text], [type=tel], [type=number], [type=password], [type=email])";
  const fields = all(`${boxes}:read-write`).slice(0, 200).map((box) => ({
    hint: [...[...box.labels].map(words), box.ariaLabel, box.placeholder, box.name, box.id, box.autocomplete].join(" "),
    is_empty: !box.value,
    is_password: box.type === "password",
    is_target: box === it,
    is_beside_target: !it || box.form === (it.form ?? it.closest("form")),
  }));

  const frames = ["captcha", "challenges.cloudflare", "arkoselabs"].map((part) => `iframe[src*="${part}"]`);
  const widgets = all(`${frames}, .g-recaptcha, .h-captcha, .cf-turnstile, .geetest_holder, .nc_wrapper, .yidun`).filter(
    (widget) => !widget.matches("button, [src*=invisible], [data-size=invisible], .geetest_success, .yidun--success"),
  );
  const isSolved = [...document.querySelectorAll("[name$=captcha-response], [name$=turnstile-response]")].some((token) => token.value);
  const form = it?.closest("form");

  // As one text, which crosses to Python faster than an object does.
  return JSON.stringify({
    place: location.href,
    title: document.title,
    text: (document.body?.innerText ?? "").slice(0, 20000),
    headings: all("h1, h2, h3").slice(0, 10).map(words),
    alerts: all("[role=alert], [role=alertdialog], [role=dialog], dialog").map(words).filter((text) => text.length < 300),
    fields,
    has_captcha_widget: !isSolved && widgets.some((widget) => !form || (widget.closest("form") ?? form) === form),
    target: target ?? {},
    clear_point: clearPoint,
  });
}
