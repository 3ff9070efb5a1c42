// Behaviour that every page has, switched on by data attributes.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const toggle = event.target.closest("[data-toggle-menu]");
  const open = document.body.classList.contains("avs-menu-open");
  if (toggle || (open && !event.target.closest("#sidebar"))) showMenu(!open);
  const copy = event.target.closest("[data-copy]");
  if (copy) navigator.clipboard.writeText(copy.dataset.copy);
});

// A key presses the button that names it in aria-keyshortcuts, unless the user is typing.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showMenu(false);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return;
  const buttons = [...document.querySelectorAll("[aria-keyshortcuts]")];
  const button = buttons.find((b) => b.getAttribute("aria-keyshortcuts") === event.key.toLowerCase());
  if (button) {
    event.preventDefault();
    button.click();
  }
});

function showMenu(open) {
  document.body.classList.toggle("avs-menu-open", open);
  document.querySelector("[data-toggle-menu]")?.setAttribute("aria-expanded", open);
  if (open) document.querySelector("#sidebar a").focus();
}

// Unfold listens to every file input that lacks this mark, and fails on those that are not its own widget.
document.addEventListener("DOMContentLoaded", () => {
  for (const input of document.querySelectorAll("input[type=file]")) input.hasChangeListener = true;
});
