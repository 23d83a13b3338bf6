// The server renders all markup. This file starts errands, and swaps in what they stream.

const byId = (id) => document.getElementById(id);
const search = JSON.parse(byId("results")?.dataset.search ?? "null");

function complain(error) {
  byId("problem").textContent = error instanceof TypeError ? "ShopBot does not answer. Is it running?" : error.message;
  byId("problem").scrollIntoView({ block: "nearest" });
}

async function call(method, path, body) {
  byId("problem").textContent = "";
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.status === 204 ? null : response.json();
}

function redraw(target, html) {
  const opened = [...target.querySelectorAll("details[open]")].map((details) => details.id);
  const focused = document.activeElement.id;
  target.innerHTML = html;
  for (const id of opened) byId(id)?.setAttribute("open", "");
  byId(focused)?.focus({ preventScroll: true });
}

async function runErrand(spider, values, target) {
  const errand = `/errands/${await call("POST", `/errands/${spider}`, values)}`;
  const frames = new EventSource(`${errand}/frames`);
  if (spider === "shop" || spider === "scout") addEventListener("pagehide", () => navigator.sendBeacon(`${errand}/stop`));
  frames.onerror = () => {
    frames.close();
    complain(new Error("The connection to ShopBot was lost."));
  };
  frames.onmessage = ({ data }) => {
    const { html, done } = JSON.parse(data);
    redraw(target, html);
    if (!done) return;
    frames.close();
    byId("status").textContent = target.querySelector("h2").textContent;
  };
}

async function submit(event) {
  const form = event.target;
  if (form.id === "search") return;
  event.preventDefault();
  const values = Object.fromEntries(new FormData(form, event.submitter));
  if (form.id === "watch") {
    const { notify, ...rule } = values;
    await call("POST", "/api/watches", { search, rule, notify });
    location.assign("/watches");
  } else {
    await runErrand(form.dataset.errand, values, byId(form.dataset.into));
    byId(form.dataset.into).scrollIntoView({ block: "nearest" });
  }
}

async function press({ target: button }) {
  const { call: request, confirm: question, stay } = button.dataset;
  if (!request || (question && !confirm(question))) return;
  button.disabled = true;
  await call(...request.split(" ")).finally(() => (button.disabled = false));
  if (stay === undefined) location.reload();
}

function sortProducts(key) {
  const compare = (a, b) => (key === "title" ? a.localeCompare(b) : (+a || Infinity) - (+b || Infinity));
  const products = byId("products");
  products.append(...[...products.children].sort((a, b) => compare(a.dataset[key], b.dataset[key])));
}

function showRuleFields() {
  for (const label of document.querySelectorAll("[data-for]")) {
    label.hidden = !label.dataset.for.split(" ").includes(byId("watch").elements.kind.value);
  }
}

addEventListener("submit", (event) => submit(event).catch(complain));
addEventListener("click", (event) => press(event).catch(complain));
addEventListener("change", ({ target }) => {
  if (target.id === "order") sortProducts(target.value);
  if (target.name === "kind") showRuleFields();
  if (target.name === "domain" && target.form.id === "search") {
    location.search = new URLSearchParams({ q: target.form.elements.q.value, domain: target.value });
  }
});
showRuleFields();
if (search) runErrand("shop", { ...search, match: "all" }, byId("results")).catch(complain);
