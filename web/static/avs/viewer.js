// Scrolls to what was asked for, and turns a selection into the start of a question.
(() => {
  const text = document.querySelector("[data-text]");
  if (!text) return;
  const page = Number(text.dataset.goToPage);
  const onPage = page && [...text.querySelectorAll("[data-page]")].find((piece) => piece.dataset.page >= page);
  (text.querySelector(".avs-found") || onPage || null)?.scrollIntoView({ block: "center" });

  const form = document.querySelector("[data-selection]");
  if (!form) return;
  const button = form.querySelector("button");
  // The quote travels in the address, and servers refuse very long ones.
  const LONGEST_QUERY = 7000;

  function offer() {
    const selection = document.getSelection();
    const range = selection.rangeCount ? selection.getRangeAt(0) : null;
    const pieces = range ? [...text.querySelectorAll("p > span")].filter((piece) => range.intersectsNode(piece)) : [];
    const quote = pieces.length ? selectedText(range, pieces) : "";
    // Pressing the button may clear the selection before the form is sent.
    if (!quote && form.matches(":hover, :focus-within")) return;
    form.hidden = !quote;
    form.elements.quote.value = form.querySelector("q").textContent = quote;
    form.elements.page.value = pieces[0]?.dataset.page ?? "";
    button.disabled = new URLSearchParams(new FormData(form)).toString().length > LONGEST_QUERY;
    form.querySelector("[data-too-long]").hidden = !button.disabled;
  }

  // A drag often ends outside the text; what lies there is not part of the document.
  function selectedText(range, pieces) {
    const inside = range.cloneRange();
    if (!text.contains(inside.startContainer)) inside.setStartBefore(pieces[0]);
    if (!text.contains(inside.endContainer)) inside.setEndAfter(pieces.at(-1));
    return inside.toString().replace(/\s+/g, " ").trim();
  }

  document.addEventListener("selectionchange", offer);
  text.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    document.getSelection().selectAllChildren(target.nextElementSibling);
    offer();
    button.focus({ preventScroll: true });
  });
})();
