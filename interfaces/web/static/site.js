// Keys and small comforts. Every view and every correction works without this file.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The address loses the token, and names the very record that is shown.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address + location.hash);

// A second press before the next page has come would correct a record that the user has not seen, or this one twice.
let sent = false;
addEventListener("pageshow", () => (sent = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sent) event.preventDefault();
  sent = true;
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.target.matches("textarea") && event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (event.target.matches("input[type=search]") && event.key === "Escape") {
    event.target.blur();
  } else if (!event.target.matches("input, textarea, select") && !document.querySelector(":popover-open")) {
    const target = all("[data-key]").find((element) => element.dataset.key === event.key);
    if (!target) return;
    event.preventDefault();
    if (target.matches("input")) target.select();
    else target.click();
  }
});

for (const area of all("textarea")) area.setSelectionRange(area.value.length, area.value.length);

addEventListener("click", (event) => {
  for (const menu of all(".switch[open]")) if (!menu.contains(event.target)) menu.open = false;
});

for (const button of all("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

for (const select of all("[data-live] select")) select.addEventListener("change", () => select.form.requestSubmit());

for (const form of all("[data-bulk]")) {
  const boxes = all("[name=chat]", form);
  const every = form.querySelector("[data-all]");
  let last = null;
  form.addEventListener("click", (event) => {
    const place = boxes.indexOf(event.target);
    let chosen = [];
    if (event.target === every) chosen = boxes;
    else if (place < 0) return;
    else if (event.shiftKey && last !== null) chosen = boxes.slice(Math.min(last, place), Math.max(last, place) + 1);
    for (const box of chosen) box.checked = event.target.checked;
    last = place < 0 ? null : place;
    const ticked = boxes.filter((box) => box.checked).length;
    every.checked = ticked === boxes.length;
    form.querySelector("[data-ticked]").textContent = ticked ? `${ticked} ticked` : "All on this page";
  });
}

// Go to the quote or the hit, unless the browser is bringing back where the user was.
const asked = document.querySelector("[data-asked]");
if (asked && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  const range = document.createRange();
  const said = asked.querySelector(".said");
  const mark = all("mark", said).find((one) => {
    range.setStart(said, 0);
    range.setEndAfter(one);
    return range.toString().length > Number(asked.dataset.asked);
  });
  const target = asked.querySelector(".calls[open] .tag") ?? mark;
  (target ?? asked).scrollIntoView({ block: target ? "center" : "start" });
}

// On a phone these rows scroll sideways.
for (const chosen of all(".side [aria-current], .tabs [aria-current]")) {
  chosen.parentElement.scrollLeft = chosen.getBoundingClientRect().right + 70 - innerWidth;
}

const toast = document.querySelector(".toast");
if (toast) setTimeout(() => (toast.hidden = true), 8000);

const state = document.querySelector("[data-state]");
async function watch() {
  if (!["updating", "waiting"].includes(state.dataset.state)) return;
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const answer = await fetch("/state").catch(() => null);
  if (!answer?.ok) return;
  state.dataset.state = (await answer.json()).state;
  watch();
}
if (state) watch();
