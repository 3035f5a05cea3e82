"use strict";
// Draws one trace. Its text and names only ever become text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const ERRORS = { missed: "missed boundary", extra: "extra boundary", wrong: "wrong label" };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function replaceChildren(parent, children) {
  // One at a time: a long trace has more rows than a call has arguments.
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function tinted(made, label) {
  made.classList.add("tinted");
  made.style.setProperty("--label", label?.colour ?? data.unlabelled);
  return made;
}

function mathOf([tag, ...parts]) {
  const made = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const part of parts) {
    if (typeof part === "string") made.append(part);
    else if (Array.isArray(part)) made.append(mathOf(part));
    else for (const attribute of Object.entries(part)) made.setAttribute(...attribute);
  }
  return made;
}

// A row starts wherever any column has a boundary, so the same words stay side by side. Boundaries
// within the tolerance share a row. `cut` is the boundary's number in its column, or null.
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

// Of spans that are in order and apart, those that reach into start..end.
function overlapping(spans, start, end) {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >> 1;
    if (spans[middle][1] <= start) low = middle + 1;
    else high = middle;
  }
  let last = low;
  while (spans[last]?.[0] < end) last++;
  return spans.slice(low, last);
}

// `spans` are [start, end] for a hit of the search, and [start, end, number] for a formula.
// A formula that a boundary splits stays as it is written.
function textOf(text, spans, start, stop) {
  const box = element("div", "text"), end = start + text.slice(start, stop).trimEnd().length;
  let done = start;
  for (const [from, to, formula] of overlapping(spans, start, end)) {
    if (formula !== undefined && (from < start || to > end)) continue;
    box.append(text.slice(done, Math.max(from, start)));
    done = Math.min(to, end);
    box.append(formula === undefined
      ? element("mark", "", text.slice(Math.max(from, start), done))
      : element("span", "formula", mathOf(data.formulas[formula])));
    if (box.lastChild.matches(":has([display])") && text[done] === "\n" && done < end) done++;
  }
  box.append(text.slice(done, end));
  return box;
}

const goldName = (trace, at) => trace.gold.length > 1 ? `annotator ${trace.gold[at].name}` : "the gold";

// What is wrong with a segmenter's cell, as [kind, words]. The gold's cells come first in `cells`.
function errorsOf(trace, errors, cell, cells) {
  const found = [];
  const add = (kind, faulty, claim) => {
    const groups = Map.groupBy(errors.filter(faulty), claim);
    for (const [words, own] of groups) {
      const who = own.length === trace.gold.length ? "the gold" : own.map(({ gold }) => goldName(trace, gold)).join(", ");
      found.push([kind, kind !== "wrong" && who === "the gold" ? ERRORS[kind] : `${ERRORS[kind]}: ${who} has ${words}`]);
    }
  };
  add("missed", ({ gold, missed }) => missed.has(cells[gold].cut), () => "one");
  add("extra", ({ extra }) => extra.has(cell.cut), () => "none");
  add("wrong", ({ wrong }) => cell.cut !== null && wrong?.[cell.piece] !== undefined,
    ({ wrong }) => data.labels[wrong[cell.piece]].name);
  return found;
}

// Each row as an element, with the labels and kinds of error in it and whether the search hit it.
function rowsOf(trace, columns, tolerance, formulas, hits) {
  const drawn = formulas.filter(([start, end]) => !overlapping(hits, start, end).length);
  const spans = [...drawn, ...hits].sort((a, b) => a[0] - b[0]);
  const errors = columns.map((column) => (column.errors ?? []).map((own) =>
    ({ ...own, missed: new Set(own.missed), extra: new Set(own.extra) })));
  const rows = alignedRows(columns, tolerance);
  return rows.map((cells, place) => {
    const row = { node: element("div", "row"), label: new Set(), errors: new Set(), hit: false };
    cells.forEach((cell, at) => {
      const label = data.labels[columns[at].labels[cell.piece]], tags = element("div", "tags");
      const end = rows[place + 1]?.[at].start ?? trace.text.length;
      if (label?.name) tags.append(element("span", cell.cut === null ? "tag continued" : "tag", label.name));
      for (const [kind, words] of errorsOf(trace, errors[at], cell, cells)) {
        tags.append(element("span", `tag ${kind}`, words));
        row.errors.add(kind);
      }
      row.label.add(label?.name);
      row.hit ||= overlapping(hits, cell.start, end).length > 0;
      const text = textOf(trace.text, spans, cell.start, end);
      row.node.append(tinted(element("div", cell.cut === null ? "piece" : "piece cut", tags, text), label));
    });
    return row;
  });
}
