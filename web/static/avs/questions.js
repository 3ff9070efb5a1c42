// The question pages: more rows of evidence, and ticking a whole page of the list.
document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-add-piece]")) return;
  const empty = document.querySelector("#empty-piece");
  const total = document.querySelector("[name=evidence-TOTAL_FORMS]");
  empty.insertAdjacentHTML("beforebegin", empty.innerHTML.replaceAll("__prefix__", total.value++));
  empty.previousElementSibling.querySelector("input").focus();
});

document.addEventListener("change", (event) => {
  if (!event.target.matches("[data-tick-all], [name=everything]")) return;
  for (const box of document.querySelectorAll("[name=selected], [data-tick-all]")) box.checked = event.target.checked;
});

// Leaving one question out means that not all of them are meant any more.
document.addEventListener("change", (event) => {
  const everything = document.querySelector("[name=everything]");
  if (everything && event.target.matches("[name=selected], [data-tick-all]")) everything.checked = false;
});
