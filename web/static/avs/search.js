// Text that is marked in a passage becomes the evidence, in place of the whole passage.
for (const hit of document.querySelectorAll("[data-hit]")) {
  const text = hit.querySelector(".search-text");
  const form = hit.querySelector("form");
  if (!text || !form) continue;
  const button = form.querySelector("button");
  const whole = { quote: form.elements.quote.value, label: button.textContent };

  document.addEventListener("selectionchange", () => {
    const marked = markedIn(text);
    form.elements.quote.value = marked || whole.quote;
    button.textContent = marked ? button.dataset.marked : whole.label;
    button.classList.toggle("avs-primary", Boolean(marked));
  });
  // Pressing the button would otherwise drop the mark before the form is sent.
  button.addEventListener("mousedown", (event) => event.preventDefault());
}

function markedIn(element) {
  const selection = document.getSelection();
  if (!selection.rangeCount || !element.contains(selection.anchorNode)) return "";
  const range = selection.getRangeAt(0).cloneRange();
  if (!element.contains(range.startContainer)) range.setStart(element, 0);
  if (!element.contains(range.endContainer)) range.setEnd(element, element.childNodes.length);
  return range.toString().trim();
}
