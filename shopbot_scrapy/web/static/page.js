// The server renders all markup. This file starts jobs, and swaps in what they stream.

const REFRESH_MILLISECONDS = 3000;

const byId = (id) => document.getElementById(id);
const search = JSON.parse(byId("results")?.dataset.search ?? "null");

const problem = byId("problem");
const SILENCE = "ShopBot does not answer. Is it running?";
// Names this tab, so that its new search replaces its old one.
const tab = (sessionStorage.tab ??= Math.random().toString(36).slice(2));

// Beside what caused it, where it covers nothing.
export function complain(error, cause) {
  const message = error instanceof TypeError ? SILENCE : error.message;
  if (!cause && problem.textContent === message) return;
  problem.textContent = message;
  if (message === SILENCE) awaitServer();
  if (cause?.isConnected) (cause.closest("form, .heading") ?? cause).after(problem);
  else document.querySelector("main").prepend(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function awaitServer() {
  while (problem.textContent === SILENCE) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MILLISECONDS));
    const isBack = await fetch("/api/health").then(Boolean, () => false);
    if (isBack && problem.textContent === SILENCE) problem.textContent = "";
  }
}

export async function call(method, path, body) {
  problem.textContent = "";
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response.status === 204 ? null : response.json();
}

// Changes only what differs: a button that is replaced while it is being pressed loses the click.
function patch(shown, fresh) {
  const [olds, news] = [[...shown.childNodes].filter((node) => node !== problem), [...fresh.childNodes]];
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

// Brings one part of this page up to date.
async function refresh(id) {
  const fresh = parse(await (await fetch(location.pathname)).text()).querySelector(`#${id}`);
  if (fresh) redraw(byId(id), fresh);
}

export function followJob(id, target, { again = "", inView = false } = {}) {
  target.frames?.close();
  byId("status").textContent = "Working…";
  const order = byId("search")?.elements.order.value || "best";
  const frames = (target.frames = new EventSource(`/errands/${id}/frames?order=${order}&${again}`));
  let [isLeaving, isFirst] = [false, true];
  addEventListener("beforeunload", () => (isLeaving = true));
  frames.onerror = () => {
    frames.close();
    if (!isLeaving) complain(new Error("The connection to ShopBot was lost. Reload the page."), target);
  };
  frames.onmessage = ({ data }) => {
    const { html, done } = JSON.parse(data);
    redraw(target, parse(html));
    if (inView && (isFirst || done)) {
      for (const part of [target, target.querySelector("h2")]) part?.scrollIntoView({ block: "nearest" });
    }
    isFirst = false;
    if (!done) return;
    frames.close();
    byId("status").textContent = target.querySelector("h2").textContent;
    const { open } = target.querySelector("h2").dataset;
    if (open) location.replace(open);
    if (byId("shops")) refresh("shops").catch(complain);
  };
}

// It is stopped when the page is left, or when another takes its place.
function followOwnJob(id, target) {
  target.stopJob?.();
  target.stopJob = () => navigator.sendBeacon(`/errands/${id}/stop`);
  addEventListener("pagehide", target.stopJob);
  followJob(id, target, { inView: target.id !== "results" });
}

// Learning goes on when the page is left, and several shops can be learned at once.
async function runJob(spider, values, target) {
  const goesOn = target.id === "learning";
  const id = await call("POST", `/errands/${spider}?tab=${goesOn ? "" : tab}`, values);
  if (goesOn) {
    target.prepend(Object.assign(document.createElement("div"), { tabIndex: -1 }));
    followJob(id, target.firstChild, { inView: true });
  } else {
    followOwnJob(id, target);
  }
}

async function saveWatch(form, { kind, amount, currency, minutes, notify, only_here: onlyHere }) {
  const filters = [...form.elements]
    .filter(({ name }) => name.startsWith("search."))
    .map(({ name, type, checked, value }) => [name.replace("search.", ""), type === "checkbox" && !checked ? "" : value]);
  const { note } = await call(...form.dataset.watch.split(" "), {
    search: filters.length ? Object.fromEntries(filters) : search,
    rule: kind && { kind, amount, currency },
    minutes,
    notify: onlyHere ? "" : notify || undefined,
  });
  if (note) throw new Error(note);
  location.assign("/watches");
}

// So that a double click does the work once.
async function whileDisabled(button, work) {
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  await work().finally(() => (button.ariaDisabled = null));
}

async function submit(event) {
  const form = event.target;
  if (!form.dataset.watch && !form.dataset.spider && !form.dataset.send) return;
  event.preventDefault();
  const values = Object.fromEntries(new FormData(form, event.submitter));
  await whileDisabled(form.querySelector("button"), async () => {
    if (form.dataset.watch) return saveWatch(form, values);
    if (form.dataset.send) return call(...form.dataset.send.split(" "), values).then(() => location.reload());
    await runJob(form.dataset.spider, values, byId(form.dataset.into));
  });
}

async function press({ target: button }) {
  const { call: request, body, confirm: question, stay, thenSay, thenOpen } = button.dataset;
  if (!request || (question && !confirm(question))) return;
  await whileDisabled(button, async () => {
    await call(...request.split(" "), body && JSON.parse(body));
    if (thenSay) button.textContent = byId("status").textContent = thenSay;
    if (thenOpen) location.assign(thenOpen);
    else if (stay === undefined) location.reload();
  });
}

function reorder(choice) {
  const address = new URL(location);
  address.searchParams.set("order", choice.value);
  history.replaceState(null, "", address);
  byId("search").elements.order.value = choice.value;
  byId("spec-filters")?.remove();
  byId("products").replaceChildren();
  followJob(choice.dataset.of, byId("results"), { again: choice.dataset.again });
}

// Each choice lists the places of the products that have its value.
function filterBySpecs() {
  const chosen = [...document.querySelectorAll("[data-spec]")].filter(({ value }) => value).map(({ value }) => value.split(","));
  [...byId("products").children].forEach((card, place) => (card.hidden = chosen.some((places) => !places.includes(`${place}`))));
}

async function showUnread() {
  const response = await fetch("/watches/unread");
  const count = response.ok && (await response.json());
  byId("unread").textContent = count ? `${count} new` : "";
}

addEventListener("submit", (event) => submit(event).catch((error) => complain(error, event.target)));
addEventListener("click", (event) => press(event).catch((error) => complain(error, event.target)));
addEventListener("change", ({ target }) => {
  if (target.id === "order") reorder(target);
  if ("spec" in target.dataset) filterBySpecs();
  if (target.form?.id === "side-by-side") target.form.querySelector("button").disabled = new FormData(target.form).getAll("url").length < 2;
  if (target.name === "domain" && target.form.id === "search") target.form.requestSubmit();
});
// Empty fields would only lengthen the address.
byId("search")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
// After Back, the browser may show the page as it was left: with the next query typed in, and its search stopped.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

if (search) runJob("shop", { ...search, match: "all" }, byId("results")).catch((error) => complain(error, byId("search")));
for (const target of document.querySelectorAll("[data-job]")) followJob(target.dataset.job, target);
if (byId("watches")) setInterval(() => document.hidden || refresh("watches").catch(complain), REFRESH_MILLISECONDS);
else showUnread().catch(complain);
