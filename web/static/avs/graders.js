// Adds a blank example to a judge's form.
const addExample = document.getElementById("add-example");
addExample?.addEventListener("click", () => {
  const template = document.getElementById("example");
  const total = document.getElementById("id_examples-TOTAL_FORMS");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", total.value));
  template.previousElementSibling.querySelector("textarea").focus();
  total.value = Number(total.value) + 1;
  addExample.disabled = Number(total.value) >= Number(document.getElementById("id_examples-MAX_NUM_FORMS").value);
});
