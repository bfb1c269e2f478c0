// The row picker and its waterfall. Text from the data is only ever set as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { features, rows } = JSON.parse(byId("rows").textContent);
const ORDERS = {
  number: (a, b) => a.number - b.number,
  highest: (a, b) => b.output - a.output,
  lowest: (a, b) => a.output - b.output,
};

function stepsOf(row) {
  const steps = row.steps.map(([feature, value, size]) => [`${features[feature]} = ${value}`, size]);
  const nOthers = features.length - steps.length;
  if (nOthers) steps.push([`${nOthers} other feature${nOthers > 1 ? "s" : ""}`, row.others]);
  return steps;
}

// Three digits of the row's largest contribution, and as many decimals for all its other numbers.
function formatterFor(row) {
  const largest = Math.abs(row.steps[0][2]) || 1;
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(largest)), 0), 12);
  const options = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return (number, signDisplay = "auto") => number.toLocaleString("en", { ...options, signDisplay });
}

function linesOf(row) {
  const format = formatterFor(row);
  const total = (label, at) => ({ label, text: format(at), from: at, to: at, kind: "total" });
  let reached = row.base;
  const steps = stepsOf(row).map(([label, size]) => {
    const from = reached;
    reached += size;
    return { label, text: format(size, "exceptZero"), from, to: reached, kind: size > 0 ? "up" : "down" };
  });
  return [total("Base value", row.base), ...steps, total("Output", row.output)];
}

function append(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function drawWaterfall() {
  const table = byId("waterfall");
  const row = rows.find((each) => String(each.number) === byId("row").value);
  table.replaceChildren();
  if (!row) {
    append(table, "caption", { textContent: "No embedded row matches." });
    return;
  }
  const lines = linesOf(row);
  const ends = lines.map((line) => line.to);
  const lowest = Math.min(...ends);
  const span = Math.max(...ends) - lowest || 1;
  for (const { label, text, from, to, kind } of lines) {
    const line = append(table, "tr", { className: kind });
    append(line, "th", { scope: "row", textContent: label });
    append(line, "td", { className: "number", textContent: text });
    const bar = append(append(line, "td", { className: "track" }), "div", { className: "bar" });
    bar.style.marginLeft = `${(100 * (Math.min(from, to) - lowest)) / span}%`;
    bar.style.width = `${(100 * Math.abs(to - from)) / span}%`;
  }
}

function listRows() {
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = rows.filter(
    (row) => String(row.number) === wanted || row.key.toLowerCase().includes(wanted),
  );
  const options = matches.sort(ORDERS[byId("order").value]).map((row) => {
    const key = row.key && ` (${row.key})`;
    return new Option(`Row ${row.number}${key}: ${formatterFor(row)(row.output)}`, row.number);
  });
  byId("row").replaceChildren(...options);
  drawWaterfall();
}

byId("search").addEventListener("input", listRows);
byId("order").addEventListener("change", listRows);
byId("row").addEventListener("change", drawWaterfall);
listRows();
