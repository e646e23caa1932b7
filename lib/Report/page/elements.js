// Helpers that build elements and tables, and format numbers. Text enters the page only as text nodes.

const kInitialRowCount = 200;

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child != null && child !== false) element.append(child);
  return element;
}

const makeHtml = (tag, attributes = {}, ...children) =>
  populateElement(document.createElement(tag), attributes, children);
const makeSvg = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const makeSection = (id, title, ...children) => makeHtml("section", { id }, makeHtml("h2", {}, title), ...children);

function formatTime(seconds, digits = 4) {
  if (seconds == null) return "?";
  const rounded = Number(seconds.toPrecision(digits));
  const [scale, unit] =
    [[1, "s"], [1e-3, "ms"], [1e-6, "\u00b5s"]].find(([minSeconds]) => Math.abs(rounded) >= minSeconds) ?? [1e-9, "ns"];
  return `${formatNumber(Math.abs(rounded) < 1e-13 ? 0 : rounded / scale, digits)}\u00a0${unit}`;
}

function formatNumber(number, digits = 4) {
  if (number == null) return "?";
  const rounded = Number(number.toPrecision(digits));
  return rounded === 0 || Math.abs(rounded) >= 10 ** (digits - 1) ? String(rounded) : number.toPrecision(digits);
}

const formatPercent = (fraction) => (fraction == null ? "?" : `${(100 * fraction).toFixed(1)}%`);
const divide = (amount, divisor) => (amount != null && divisor > 0 ? amount / divisor : null);
const getBarAttributes = (fraction) => ({ class: "bar", style: `--share: ${100 * (fraction ?? 0)}%` });

// A column has a `title` and a `value`, and may have a `format`, and `isText` or `isBar`.
// `sortColumn` is the title of the initial sort column. `onSelect` is called with a clicked row.
// The first element that is returned has the method `filterRows`, which takes a predicate.
function makeTable(columns, rows, { sortColumn, onSelect } = {}) {
  const body = makeHtml("tbody");
  const showAllButton = makeHtml("button", { click: () => drawRows(rows.length) });
  let isMatch = () => true;
  let visibleRowCount = kInitialRowCount;

  function makeCell(column, row) {
    const value = column.value(row);
    const content = column.format ? column.format(value, row) : (value ?? "?");
    if (column.isText) return makeHtml("td", { class: "text", title: value }, content);
    return makeHtml("td", column.isBar ? getBarAttributes(value) : {}, content);
  }

  function makeRow(row) {
    function selectRow() {
      body.querySelector(".selected")?.classList.remove("selected");
      rowElement.classList.add("selected");
      onSelect(row);
    }
    const actions = { tabindex: 0, click: selectRow, keydown: (event) => event.key === "Enter" && selectRow() };
    const rowElement = makeHtml("tr", onSelect ? actions : {}, columns.map((column) => makeCell(column, row)));
    return rowElement;
  }

  function drawRows(count) {
    visibleRowCount = count;
    const matches = rows.filter(isMatch);
    body.replaceChildren();
    populateElement(body, {}, matches.slice(0, visibleRowCount).map(makeRow));
    showAllButton.textContent = `Show all ${matches.length} rows`;
    showAllButton.hidden = visibleRowCount >= matches.length;
  }

  function sortBy(column, header) {
    const previousDirection = header.getAttribute("aria-sort");
    const sign = (previousDirection ? previousDirection === "descending" : column.isText || column.sortsAscending) ? 1 : -1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows = [...rows].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a == null || b == null) return (a == null) - (b == null);
      return sign * (a < b ? -1 : a > b ? 1 : 0);
    });
    drawRows(visibleRowCount);
  }

  const headers = columns.map((column, index) =>
    makeHtml("th", { class: column.isText ? "text" : null },
      makeHtml("button", { click: () => sortBy(column, headers[index]) }, column.title)));
  const sortIndex = columns.findIndex((column) => column.title === sortColumn);
  if (sortIndex < 0) drawRows(visibleRowCount);
  else sortBy(columns[sortIndex], headers[sortIndex]);
  const table = makeHtml("table", {}, makeHtml("thead", {}, makeHtml("tr", {}, headers)), body);
  function filterRows(predicate) {
    isMatch = predicate;
    drawRows(visibleRowCount);
  }
  return [Object.assign(makeHtml("div", { class: "scroll" }, table), { filterRows }), showAllButton];
}
