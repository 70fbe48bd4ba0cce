// Keys and small comforts. Every view and every correction works without this file.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const QUIET = 700; // milliseconds without a key, after which letters are commands again

// While an answer is on its way, the keys that were pressed. A page is swapped in, not loaded, so that none goes unseen.
let waiting = null;
let deafUntil = 0;

function warn(message) {
  one(".toast.warning")?.remove();
  const note = Object.assign(document.createElement("p"), { className: "toast warning", role: "alert" });
  note.textContent = message;
  (one(":popover-open") ?? document.body).append(note);
  setTimeout(() => note.remove(), 6000);
}

function ignoreTyping() {
  deafUntil = performance.now() + QUIET;
  warn("Those keys were ignored. Each letter is a command here, so pause and press one.");
}

async function go(address, body, inPlace = false) {
  if (waiting) return;
  const typed = (waiting = []);
  try {
    const answer = await fetch(address, body && { method: "POST", body });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!answer.ok) return warn((page.querySelector("[role=alert]") ?? page.body).textContent);
    const next = page.body.dataset.address ?? answer.url;
    if (!inPlace && next !== location.pathname + location.search) {
      history.pushState(null, "", next);
      scrollTo(0, 0);
    }
    document.title = page.title;
    document.body = page.body;
    setUp();
  } catch {
    return warn("onrecord does not answer. Is `onrecord web` still running?");
  } finally {
    waiting = null;
  }
  if (!typed.length) return;
  // Opening a text box harms nothing. Any other key would correct a record that the user has not seen.
  const opener = all("[popovertarget][data-key]").find((button) => button.dataset.key === typed[0]);
  if (!opener) return ignoreTyping();
  opener.click();
  if (document.activeElement.matches("textarea, [list]")) document.activeElement.value += typed.slice(1).join("");
}

addEventListener("popstate", () => {
  if (location.pathname + location.search !== document.body.dataset.address) location.reload();
});

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const fields = new URLSearchParams(new FormData(form));
  const to = fields.get("to")?.trim();
  const known = all("#projects option").some((option) => option.value.toLowerCase() === to?.toLowerCase());
  if (!to || known || confirm(`There is no project “${to}” yet. Make it?`)) go(form.getAttribute("action"), fields);
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const letter = event.key.length === 1;
  if (waiting) {
    event.preventDefault();
    if (letter && !event.repeat) waiting.push(event.key);
  } else if (event.target.matches("textarea") && event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (event.target.matches("input[type=search]") && event.key === "Escape") {
    event.target.blur();
  } else if (letter && !event.repeat && !event.target.matches("input, textarea, select") && !one(":popover-open")) {
    const target = all("[data-key]").find((element) => element.dataset.key === event.key);
    if (performance.now() < deafUntil) return ignoreTyping();
    if (!target) return void (deafUntil = performance.now() + QUIET); // it may be the start of a sentence
    event.preventDefault();
    if (target.matches("input")) target.select();
    else if (target.matches("a")) go(target.href);
    else target.click();
  }
});

addEventListener("change", (event) => {
  if (event.target.matches("[data-live] select")) event.target.form.requestSubmit();
});

let lastTicked = null;
addEventListener("click", (event) => {
  for (const menu of all(".switch[open]")) if (!menu.contains(event.target)) menu.open = false;
  if (event.target.matches("[data-back]")) history.back();
  if (!event.target.matches("[data-bulk] [type=checkbox]")) return;
  const boxes = all("[name=chat]");
  const ends = [boxes.indexOf(lastTicked), boxes.indexOf(event.target)].sort((a, b) => a - b);
  const range = event.shiftKey && ends[0] >= 0 ? boxes.slice(ends[0], ends[1] + 1) : [];
  for (const box of event.target.matches("[data-all]") ? boxes : range) box.checked = event.target.checked;
  lastTicked = event.target;
  const ticked = boxes.filter((box) => box.checked).length;
  one("[data-all]").checked = ticked === boxes.length;
  one("[data-ticked]").textContent = ticked ? `${ticked} ticked` : "All on this page";
});

// When the pages have followed, so does a view that nobody is working in.
setInterval(async () => {
  const state = one("[data-state]");
  if (!["updating", "waiting"].includes(state?.dataset.state)) return;
  const answer = await fetch("/state").catch(() => null);
  if (!answer?.ok) return;
  const now = (state.dataset.state = (await answer.json()).state);
  const busy = one(":popover-open, [name=chat]:checked, input:focus") || !state.isConnected;
  if (!busy && (now === "failed" || (now === "current" && one("[data-follows]")))) go(location.href, undefined, true);
}, 1500);

function setUp() {
  // The address loses the token, and names the very record that is shown.
  if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address + location.hash);
  for (const area of all("textarea")) area.setSelectionRange(area.value.length, area.value.length);
  for (const button of all("[data-back]")) button.hidden = history.length < 2;
  // On a phone these rows scroll sideways.
  for (const chosen of all(".side [aria-current], .tabs [aria-current]")) {
    chosen.parentElement.scrollLeft = chosen.getBoundingClientRect().right + 70 - innerWidth;
  }
  const toast = one(".toast");
  if (toast) setTimeout(() => (toast.hidden = true), 8000);
}
setUp();

// Go to the quote or the hit, unless the browser is bringing back where the user was.
const asked = one("[data-asked]");
if (asked && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  const range = document.createRange();
  const said = asked.querySelector(".said");
  const mark = all("mark", said).find((candidate) => {
    range.setStart(said, 0);
    range.setEndAfter(candidate);
    return range.toString().length > Number(asked.dataset.asked);
  });
  const target = asked.querySelector(".calls[open] .tag") ?? mark;
  (target ?? asked).scrollIntoView({ block: target ? "center" : "start" });
}
