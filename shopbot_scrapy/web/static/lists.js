// The price list and basket pages. A list is sent as a request's body, just as its file has it.

import { call, complain, followJob } from "/static/page.js";

const NAME_IS_TAKEN = 412;

const byId = (id) => document.getElementById(id);
const listOf = (form) => encodeURIComponent(form.dataset.list);
const valuesOf = (form) => Object.fromEntries(new FormData(form));
const follow = (id) => followJob(id, byId("outcome"), { inView: true });

async function upload(method, path, form, body, { headers = {}, ...query } = {}) {
  byId("problem").textContent = "";
  const options = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && !["file", "lines"].includes(name)));
  for (const { dataset, value } of form.querySelectorAll("[data-column]")) options.append("column", `${dataset.column}=${value}`);
  for (const [name, value] of Object.entries({ detail: form.dataset.detail, ...query })) options.set(name, value);
  const response = await fetch(`${path}?${options}`, { method, body, headers });
  if (!response.ok && response.status !== NAME_IS_TAKEN) throw new Error((await response.json()).detail);
  return response;
}

async function preview(form, changed) {
  const [file] = form.elements.file.files;
  if (changed.type === "file") {
    byId("preview").replaceChildren();
    if (form.id === "upload" && file) form.elements.name.value = file.name.replace(/\.\w+$/, "");
  }
  if (changed.name === "sheet") for (const choice of form.querySelectorAll("[data-column]")) choice.value = "";
  if (file) byId("preview").innerHTML = await (await upload("POST", "/compare/preview", form, file)).text();
}

function forgetFile(form) {
  form.elements.file.value = "";
  byId("preview").replaceChildren();
}

const actions = {
  async upload(form) {
    const [[file], name] = [form.elements.file.files, form.elements.name.value.trim()];
    const save = (headers) => upload("PUT", `/api/lists/${encodeURIComponent(name)}`, form, file, { headers });
    if (!(await save({ "If-None-Match": "*" })).ok) {
      if (!confirm(`You have a list named ${name}. Replace its products with this file's?`)) return form.elements.name.focus();
      await save();
    }
    location.assign(`/compare?list=${encodeURIComponent(name)}#start`);
  },
  async comparison(form) {
    follow(await call("POST", `/compare/${listOf(form)}/start`));
  },
  async schedule(form) {
    await call("POST", `/api/lists/${listOf(form)}/schedule`, valuesOf(form));
    location.assign("/watches");
  },
  async marks(form) {
    await upload("POST", "/api/matches/marks", form, form.elements.file.files[0]);
    location.reload();
  },
  async basket(form) {
    const { file, lines } = form.elements;
    const start = (query) => upload("POST", "/basket/start", form, file.files[0] ?? lines.value, query);
    let response = await start();
    if (!response.ok) {
      if (!confirm(`Save these changes in ${form.elements.name.value}? Cancel plans them and leaves it as it is.`)) {
        await start({ name: "" });
        return location.assign("/basket");
      }
      response = await start({ replace: true });
    }
    const { id, text } = await response.json();
    if (file.files.length) lines.value = text;
    forgetFile(form);
    follow(id);
  },
  async saving(form) {
    await call("POST", "/basket/save", valuesOf(form));
    location.assign(`/basket?name=${encodeURIComponent(form.elements.name.value)}`);
  },
  async delivery(form) {
    const amounts = [...new FormData(form)].map(([name, value]) => [name, value || "unset"]);
    await call("PATCH", `/api/shops/${encodeURIComponent(form.dataset.shop)}`, Object.fromEntries(amounts));
    form.querySelector("button").textContent = "Saved";
  },
};

addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  (actions[form.id] ?? actions.delivery)(form).catch((error) => complain(error, form));
});
addEventListener("change", ({ target }) => {
  const { form } = target;
  if (form?.id === "view") form.submit();
  const bearsOnTheFile = target.dataset.column || ["file", "sheet", "encoding"].includes(target.name);
  if (form?.dataset.detail && bearsOnTheFile) preview(form, target).catch((error) => complain(error, form));
});
addEventListener("input", ({ target }) => target.name === "lines" && forgetFile(target.form));
addEventListener("click", ({ target }) => {
  if (!target.dataset.pick) return;
  call("POST", "/api/picks", JSON.parse(target.dataset.pick))
    .then(() => byId("basket").requestSubmit())
    .catch((error) => complain(error, target));
});
if (location.hash === "#start") {
  history.replaceState(null, "", location.search);
  byId("comparison")?.requestSubmit();
}
