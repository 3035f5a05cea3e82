"use strict";
const COLUMN_REM = 5.1;
const sections = [...document.querySelectorAll("section")];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function showSection() {
  const shown = sections.find((section) => `#${section.dataset.name}` === location.hash) ?? sections[0];
  for (const section of sections) section.hidden = section !== shown;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${shown.dataset.name}` ? "page" : null;
    if (link.ariaCurrent) link.scrollIntoView({ block: "nearest", inline: "center" });
  }
  for (const fit of fitters) fit();
}

// A cell's key is its distance from the best, so the first press puts the best on top.
// Either way the unranked rows come after the others, and rows without a score last.
function sortBy(heading) {
  const table = heading.closest("table"), is = (name) => heading.classList.contains(name);
  const reversed = heading.ariaSort !== null && !is("reversed"), sign = reversed ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.classList.toggle("reversed", reversed);
  const cell = (body) => body.rows[0].cells[heading.cellIndex];
  const number = (body) => parseFloat(cell(body).textContent.replace("=", ""));
  const key = (body) => is("rank") ? number(body) : Number(cell(body).dataset.key);
  const group = (body) => isNaN(key(body)) ? 2 : Number(body.classList.contains("unranked"));
  const bodies = [...table.tBodies].sort(is("name")
    ? (a, b) => sign * cell(a).firstChild.textContent.localeCompare(cell(b).firstChild.textContent)
    : (a, b) => group(a) - group(b) || sign * (key(a) - key(b)) || 0);
  table.append(...bodies);
  const values = bodies.filter((body) => group(body) === group(bodies[0])).map(number);
  const falls = is("name") || values[0] === values.at(-1) ? reversed : values[0] > values.at(-1);
  heading.ariaSort = heading.dataset.best ? "other" : falls ? "descending" : "ascending";
  if (!is("metric")) return;
  table.querySelector("th.rank small").textContent = `by ${heading.textContent}`;
  for (const body of bodies) body.rows[0].cells[0].textContent = cell(body).dataset.rank ?? "";
}

// A table shows as many whole columns as fit, and buttons lead to the others. Without sideways
// scrolling no number is cut, nothing hides under the names, and the headings can stay in view.
function paged(table) {
  const [name, rem] = [table.querySelector(".name"), parseFloat(getComputedStyle(document.documentElement).fontSize)];
  const fixed = name.cellIndex + 1, total = table.rows[0].cells.length - fixed;
  const pager = element("div", { className: "pager" }), status = element("span");
  let first = 0, size = total;
  const [back, on] = [["← Previous columns", -1], ["More columns →", 1]].map(([textContent, by]) =>
    element("button", { textContent, onclick: () => fit(by) }));
  function fit(by = 0) {
    const width = table.parentNode.clientWidth / rem;
    if (!width) return;
    const names = (width < 40 ? 7.5 : 11) + 3 * name.cellIndex;
    size = Math.min(total, Math.max(1, Math.floor((width - names) / COLUMN_REM)));
    first = Math.max(0, Math.min(first + by * size, total - size));
    for (const row of table.rows) {
      if (row.className === "more") row.cells[0].colSpan = fixed + size;
      [...row.cells].slice(fixed).forEach((cell, at) => { cell.hidden = at < first || at >= first + size; });
    }
    pager.hidden = size === total;
    status.textContent = `${first + 1}–${first + size} of ${total}`;
    back.ariaDisabled = first === 0;
    on.ariaDisabled = first + size === total;
  }
  pager.append(back, status, on);
  table.before(pager);
  addEventListener("resize", () => fit());
  return fit;
}

function copyButton(code) {
  const button = element("button", { className: "copy", textContent: "Copy", onblur: () => { button.textContent = "Copy"; } });
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    // Pages served over plain HTTP have no clipboard.
    const copied = await navigator.clipboard?.writeText(code.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Selected: now copy it";
  };
  return button;
}

const fitters = [...document.querySelectorAll(".scores")].map(paged);
for (const button of document.querySelectorAll("thead button")) {
  button.parentNode.onclick = () => sortBy(button.parentNode);
}
for (const table of document.querySelectorAll(".ranking")) sortBy(table.querySelector(".metric"));
for (const code of document.querySelectorAll("code")) code.after(copyButton(code));
for (const labels of document.querySelectorAll(".answer details")) labels.open = matchMedia("(min-width: 60rem)").matches;
for (const more of document.querySelectorAll(".more")) {
  const button = more.parentNode.querySelector("button");
  more.hidden = true;
  button.onclick = () => {
    more.hidden = !more.hidden;
    button.ariaExpanded = !more.hidden;
  };
}
addEventListener("hashchange", showSection);
showSection();
