// Enter and Escape leave the note, so that the next key gives the verdict. Enter must not give one itself.
document.getElementById("note")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === "Escape") {
    event.preventDefault();
    event.target.blur();
  }
});
