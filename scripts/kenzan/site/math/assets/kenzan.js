// What needs a script: previews of references, and copying LaTeX. Math, marks and evidence work without it.
(() => {
  document.documentElement.classList.add("kz-loaded");

  const pages = new Map();
  const preview = Object.assign(document.createElement("div"), { className: "kz-preview md-typeset", hidden: true });
  preview.id = "kz-preview";
  preview.setAttribute("role", "tooltip");
  document.body.append(preview);
  let current = null;

  function unpack(card) {
    const packed = card?.querySelector(":scope > noscript");
    if (packed) packed.outerHTML = packed.innerHTML;
  }
  document.addEventListener("beforetoggle", ({ target }) => unpack(target), true);
  unpack(document.querySelector(".kz-card:popover-open"));

  function pageOf(link) {
    if (link.pathname === location.pathname) return document;
    if (!pages.has(link.pathname)) {
      const parse = (html) => new DOMParser().parseFromString(html, "text/html");
      pages.set(link.pathname, fetch(link.pathname).then((response) => response.text()).then(parse));
    }
    return pages.get(link.pathname);
  }

  // A row that continues a chain is shown after the chain's left side.
  function excerpt(row) {
    const math = (cell) => [...cell.querySelectorAll(":scope > mjx-container")].map((node) => node.cloneNode(true));
    const cells = [...row.querySelectorAll(".kz-cell")];
    for (let above = row; above && !cells[0].firstChild; above = above.previousElementSibling) {
      const [first, second] = above.querySelectorAll(".kz-cell");
      if (second) cells[0] = first;
      else if (first) break;
    }
    const between = !row.contains(cells[0]) && cells[0].firstChild ? [" ⋯ "] : [];
    return [...math(cells[0]), ...between, ...cells.slice(1).flatMap(math)];
  }

  async function show(link) {
    current = link;
    const row = (await pageOf(link)).getElementById(decodeURIComponent(link.hash.slice(1)));
    if (current !== link || !row) return;
    preview.replaceChildren(...excerpt(row));
    preview.hidden = false;
    link.setAttribute("aria-describedby", preview.id);
    const box = link.getBoundingClientRect();
    const left = Math.min(box.left - 24, document.documentElement.clientWidth - preview.offsetWidth - 8);
    const fitsBelow = box.bottom + preview.offsetHeight + 12 < innerHeight;
    preview.style.left = `${scrollX + Math.max(8, left)}px`;
    preview.style.top = `${scrollY + (fitsBelow ? box.bottom + 6 : box.top - preview.offsetHeight - 6)}px`;
  }

  function hide() {
    current?.removeAttribute("aria-describedby");
    current = null;
    preview.hidden = true;
  }

  function copyButton(display) {
    const label = "LaTeX をコピー";
    const button = Object.assign(document.createElement("button"), { className: "kz-copy", textContent: label });
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(display.dataset.tex);
      button.textContent = "コピーしました";
      setTimeout(() => (button.textContent = label), 1500);
    });
    return button;
  }

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      const link = target.closest("a.kz-ref");
      if (link) show(link);
      else if (!preview.contains(target)) hide();
      const display = target.closest(".kz-display");
      if (display && !display.querySelector(".kz-copy")) display.append(copyButton(display));
    });
  }
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  document.addEventListener("click", hide);

  // Material puts each table in a scroll box that the keyboard cannot reach.
  window.document$?.subscribe(() => {
    for (const box of document.querySelectorAll(".md-typeset__scrollwrap")) box.tabIndex = 0;
  });
})();
