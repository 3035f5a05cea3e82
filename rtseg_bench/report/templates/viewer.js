"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const menus = { set: byId("set"), system: byId("system"), trace: byId("trace") };
const currentSet = () => data.sets[menus.set.selectedIndex];
const currentSystem = () => currentSet().systems[menus.system.selectedIndex];

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function replaceChildren(parent, children) {
  // One at a time: a long trace has more rows than a call has arguments.
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function fill(menu, names, chosen = 0) {
  replaceChildren(menu, names.map((name) => new Option(name)));
  menu.selectedIndex = Math.max(chosen, 0);
}

// A row starts wherever any column cuts, so the same words stay side by side.
// Cuts within the tolerance share a row. `cut` is the cut's number in its column, or null.
function alignedRows(columns, tolerance) {
  const next = columns.map(() => 0);
  const rows = [columns.map(() => ({ start: 0, piece: 0, cut: -1 }))];
  for (;;) {
    const offsets = columns.map((column, at) => column.cuts[next[at]] ?? Infinity);
    const first = Math.min(...offsets);
    if (first === Infinity) return rows;
    rows.push(offsets.map((offset, at) => {
      if (offset <= first + tolerance) return { start: offset, cut: next[at], piece: ++next[at] };
      return { start: Math.max(first, rows.at(-1)[at].start), cut: null, piece: next[at] };
    }));
  }
}

function pieceOf(text, column, cell, end) {
  const label = data.labels[column.labels[cell.piece]];
  const piece = element("div", cell.cut === null ? "piece" : "piece cut");
  piece.style.background = label?.colour ?? data.unlabelled;
  if (label?.name && cell.cut !== null) piece.append(element("span", "tag", label.name));
  piece.append(element("div", "text", text.slice(cell.start, end).trimEnd()));
  return piece;
}

function mark(piece, kind, words) {
  piece.classList.add(kind);
  piece.lastChild.before(element("span", `tag ${kind}`, words));
}

function showRows(trace, answer) {
  const columns = [...trace.gold, answer];
  const missed = trace.gold.map((_, at) => new Set(answer.missed[at]));
  const spurious = trace.gold.map((_, at) => new Set(answer.spurious[at]));
  const rows = alignedRows(columns, currentSet().tolerance);
  replaceChildren(byId("rows"), rows.map((cells, place) => {
    const pieces = cells.map((cell, at) =>
      pieceOf(trace.text, columns[at], cell, rows[place + 1]?.[at].start));
    const ours = cells.at(-1).cut;
    missed.forEach((cuts, at) => {
      if (!cuts.has(cells[at].cut)) return;
      mark(pieces[at], "missed", "missed");
      if (ours === null) pieces.at(-1).classList.add("gap");
    });
    const against = trace.gold.filter((_, at) => spurious[at].has(ours)).map((gold) => gold.name);
    if (against.length) {
      const all = against.length === trace.gold.length;
      mark(pieces.at(-1), "spurious", all ? "spurious" : `spurious for ${against.join(", ")}`);
    }
    const row = element("div", "row");
    row.append(...pieces);
    return row;
  }));
}

function head(name, column, remark = "") {
  const box = element("div", "");
  const count = column.cuts.length + 1;
  box.append(element("b", "", name));
  box.append(element("small", "", `${count} segment${count === 1 ? "" : "s"}${remark}`));
  return box;
}

function showTrace() {
  const place = menus.trace.selectedIndex;
  const answer = currentSystem().answers[place];
  const trace = currentSet().traces[answer?.trace];
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place === menus.trace.length - 1;
  byId("question").hidden = !trace?.question;
  if (!trace) return byId("rows").replaceChildren("There are no traces.");
  byId("question").lastChild.textContent = trace.question;
  byId("help").hidden = !trace.gold.length;
  byId("error").hidden = !answer.error;
  byId("error").textContent = `The segmenter failed on this trace: ${answer.error}`;
  const used = new Set([...trace.gold, answer].flatMap((column) => column.labels));
  replaceChildren(byId("legend"), data.labels.filter((_, at) => used.has(at)).map((label) => {
    const chip = element("span", "", label.name ?? "no label");
    chip.style.background = label.colour;
    return chip;
  }));
  byId("heads").replaceChildren(
    ...trace.gold.map((gold, at) => head(
      trace.gold.length > 1 ? `Annotator ${gold.name}` : "Gold", gold,
      `; ${answer.missed[at].length} missed, ${answer.spurious[at].length} spurious`)),
    head(currentSystem().name, answer));
  showRows(trace, answer);
}

function showSystem() {
  const { traces } = currentSet();
  fill(menus.trace, currentSystem().answers.map((answer) =>
    [answer.error ? "failed" : answer.score, traces[answer.trace].id].filter(Boolean).join(" · ")));
  showTrace();
}

function showSet(system) {
  const names = currentSet().systems.map(({ name }) => name);
  fill(menus.system, names, typeof system === "number" ? system : names.indexOf(system));
  showSystem();
}

function step(by) {
  menus.trace.selectedIndex += by;
  showTrace();
}

menus.set.onchange = () => showSet(menus.system.selectedOptions[0].textContent);
menus.system.onchange = showSystem;
menus.trace.onchange = showTrace;
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);

// The board links to viewer.html#SET-SYSTEM, by their places in the menus.
const [set, system] = location.hash.slice(1).split("-").map(Number);
const linked = data.sets[set]?.systems[system];
fill(menus.set, data.sets.map(({ name }) => name), linked ? set : 0);
showSet(linked ? system : 0);
const hasGold = data.sets[0].traces[0]?.gold.length;
menus.set.parentNode.hidden = menus.system.parentNode.hidden = !hasGold;
