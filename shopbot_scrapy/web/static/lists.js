// The price list and basket pages. A list is sent as a request's body, just as its file has it.

import { call, complain, followJob, followOwnJob } from "/static/page.js";

const byId = (id) => document.getElementById(id);
const listOf = (form) => encodeURIComponent(form.dataset.list);

async function upload(method, path, form, body) {
  byId("problem").textContent = "";
  const options = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && !["file", "lines"].includes(name)));
  for (const { dataset, value } of form.querySelectorAll("[data-column]")) options.append("column", `${dataset.column}=${value}`);
  const response = await fetch(`${path}?${options}`, { method, body });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

const actions = {
  async upload(form) {
    const [file] = form.elements.file.files;
    const name = encodeURIComponent(file.name);
    await upload("PUT", `/api/lists/${name}`, form, file);
    location.assign(`/compare?list=${name}#start`);
  },
  async comparison(form) {
    followJob(await call("POST", `/compare/${listOf(form)}/start`), byId("outcome"));
  },
  async schedule(form) {
    await call("POST", `/api/lists/${listOf(form)}/schedule`, Object.fromEntries(new FormData(form)));
    location.assign("/watches");
  },
  async basket(form) {
    const { file, lines } = form.elements;
    followOwnJob(await upload("POST", "/basket/start", form, file.files[0] ?? lines.value), byId("outcome"));
  },
  async delivery(form) {
    const amounts = [...new FormData(form)].map(([name, value]) => [name, value || "unset"]);
    await call("PATCH", `/api/shops/${encodeURIComponent(form.dataset.shop)}`, Object.fromEntries(amounts));
    form.querySelector("button").textContent = "Saved";
  },
};

for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    (actions[form.id] ?? actions.delivery)(form).catch((error) => complain(error, form));
  });
}
if (location.hash === "#start") {
  history.replaceState(null, "", location.search);
  byId("comparison")?.requestSubmit();
}
