// Hides the settings that the chosen way of cutting or searching does not read.
const form = document.querySelector("#id_words").form;

function showRelevant() {
  const { strategy, retriever } = form.elements;
  const relevant = {
    words: strategy.value !== "none",
    overlap: strategy.value === "fixed",
    fusion: retriever.value === "hybrid",
    embedder: retriever.value !== "bm25" || strategy.value === "semantic",
  };
  for (const [name, shown] of Object.entries(relevant)) {
    const input = form.elements[name];
    // A field that would stop the form from being sent has to stay in sight.
    input.closest(".avs-field").hidden = !shown && input.validity.valid && input.ariaInvalid !== "true";
  }
}

form.addEventListener("change", showRelevant);
showRelevant();
