"use strict";
const sections = [...document.querySelectorAll("section")];

function showSection() {
  const shown = sections.find((section) => `#${section.dataset.name}` === location.hash) ?? sections[0];
  for (const section of sections) section.hidden = section !== shown;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${shown.dataset.name}` ? "page" : null;
  }
}

// A cell's key is its distance from the best, so the first press puts the best on top.
// Cells without a key stay at the bottom either way.
function sortBy(heading) {
  const table = heading.closest("table");
  const reversed = heading.ariaSort !== null && !heading.classList.contains("reversed");
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.classList.toggle("reversed", reversed);
  const sign = reversed ? -1 : 1;
  const cell = (body) => body.rows[0].cells[heading.cellIndex];
  const lacksKey = (body) => cell(body).dataset.key === undefined;
  const bodies = [...table.tBodies].sort(heading.classList.contains("name")
    ? (a, b) => sign * cell(a).firstChild.textContent.localeCompare(cell(b).firstChild.textContent)
    : (a, b) => lacksKey(a) - lacksKey(b) || sign * (cell(a).dataset.key - cell(b).dataset.key) || 0);
  table.append(...bodies);
  const values = bodies.map((body) => parseFloat(cell(body).textContent.replace("=", ""))).filter(isFinite);
  const falls = heading.classList.contains("name") ? reversed : values[0] > values.at(-1);
  heading.ariaSort = falls ? "descending" : "ascending";
}

for (const button of document.querySelectorAll("thead button")) {
  button.parentNode.onclick = () => sortBy(button.parentNode);
}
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
