// The server renders all markup. This file starts jobs, and swaps in what they stream.

const byId = (id) => document.getElementById(id);
const search = JSON.parse(byId("results")?.dataset.search ?? "null");

function complain(error) {
  byId("problem").textContent = error instanceof TypeError ? "ShopBot does not answer. Is it running?" : error.message;
}

async function call(method, path, body) {
  byId("problem").textContent = "";
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.status === 204 ? null : response.json();
}

// Changes only what differs: a button that is replaced while it is being pressed loses the click.
function patch(shown, fresh) {
  const [olds, news] = [[...shown.childNodes], [...fresh.childNodes]];
  for (const extra of olds.slice(news.length)) extra.remove();
  news.forEach((node, place) => {
    const old = olds[place];
    if (!old) shown.append(node);
    else if (old.cloneNode().isEqualNode(node.cloneNode())) patch(old, node);
    else old.replaceWith(node);
  });
}

function redraw(target, fresh) {
  const focused = document.activeElement;
  for (const details of fresh.querySelectorAll("details[id]")) details.open = byId(details.id)?.open;
  patch(target, fresh);
  if (!focused.isConnected) (byId(focused.id) ?? target).focus({ preventScroll: true });
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html").body;

async function refreshShops() {
  const page = parse(await (await fetch("/shops")).text());
  redraw(byId("shops"), page.querySelector("#shops"));
}

async function runJob(spider, values, target) {
  const job = `/errands/${await call("POST", `/errands/${spider}`, values)}`;
  byId("status").textContent = "Working…";
  const frames = new EventSource(`${job}/frames`);
  if (spider === "shop" || spider === "scout") addEventListener("pagehide", () => navigator.sendBeacon(`${job}/stop`));
  frames.onerror = () => {
    frames.close();
    complain(new Error("The connection to ShopBot was lost."));
  };
  frames.onmessage = ({ data }) => {
    const { html, done } = JSON.parse(data);
    redraw(target, parse(html));
    if (!done) return;
    frames.close();
    byId("status").textContent = target.querySelector("h2").textContent;
    if (byId("shops")) refreshShops().catch(complain);
  };
}

async function submit(event) {
  const form = event.target;
  if (form.id === "search") return;
  event.preventDefault();
  const values = Object.fromEntries(new FormData(form, event.submitter));
  if (form.id === "watch") {
    const { notify, minutes, ...rule } = values;
    await call("POST", "/api/watches", { search, rule, notify, minutes });
    location.assign("/watches");
  } else {
    await runJob(form.dataset.spider, values, byId(form.dataset.into));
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
if (search) runJob("shop", { ...search, match: "all" }, byId("results")).catch(complain);
