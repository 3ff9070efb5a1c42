// Sends everything that is dropped or chosen as one request, so that it is one upload and one run.
(() => {
  document.querySelector("[data-select-all]")?.addEventListener("change", ({ target }) => {
    for (const box of target.form.querySelectorAll("[name=document]")) box.checked = target.checked;
  });

  const form = document.querySelector("[data-upload]");
  if (!form) return;
  const input = form.querySelector("[type=file]");
  const sending = form.querySelector("[data-sending]");
  const refusal = form.querySelector("[data-refusal]");
  const MEGABYTE = 2 ** 20;
  const LITTER = /^(\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$)/i;

  input.addEventListener("change", () => send([...input.files].map((file) => ({ file, path: file.name }))));

  // The whole page takes the drop: one that missed the box would make the browser leave for the file.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.add("avs-dragging");
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) form.classList.remove("avs-dragging");
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.remove("avs-dragging");
    form.scrollIntoView({ block: "nearest" });
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    Promise.all(items.map(filesOfItem)).then((found) => send(found.flat()), () => refuse(form.dataset.failed));
  });

  function filesOfItem(item) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return filesOfEntry(entry);
    const file = item.getAsFile();
    return [{ file, path: file.name }];
  }

  async function filesOfEntry(entry) {
    if (LITTER.test(entry.name)) return [];
    if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), path: entry.fullPath }];
    const reader = entry.createReader();
    const found = [];
    for (;;) {
      const entries = await new Promise(reader.readEntries.bind(reader));
      if (!entries.length) return found;
      found.push(...(await Promise.all(entries.map(filesOfEntry))).flat());
    }
  }

  function objection(files) {
    const { maxFiles, maxFileMb, maxUploadMb, tooMany, fileTooLarge, uploadTooLarge } = form.dataset;
    const large = files.find(({ file }) => file.size > maxFileMb * MEGABYTE);
    if (large) return fileTooLarge.replace("{name}", () => large.path);
    if (files.length > maxFiles) return tooMany;
    return files.reduce((sum, { file }) => sum + file.size, 0) > maxUploadMb * MEGABYTE ? uploadTooLarge : null;
  }

  function send(files) {
    if (!sending.hidden) return;
    const reason = objection(files);
    if (reason) return refuse(reason);
    const body = new FormData(form);
    body.delete("file");
    for (const { file, path } of files) {
      body.append("file", file);
      body.append("path", path);
    }
    // Unlike fetch, XMLHttpRequest reports how much has been sent.
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded, total }) => {
      sending.querySelector("progress").value = loaded / total;
    });
    request.addEventListener("loadend", () => {
      if (request.status === 202) window.location.assign(request.response.url);
      else refuse(request.response?.detail ?? form.dataset.failed);
    });
    refusal.hidden = true;
    sending.hidden = false;
    request.send(body);
  }

  function refuse(reason) {
    sending.hidden = true;
    refusal.hidden = false;
    refusal.textContent = reason;
    input.value = "";
  }
})();
