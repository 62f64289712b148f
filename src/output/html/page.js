// @ts-check
"use strict";

/** @type {{section: string, column: number, descending: boolean} | null} */
let order = null;

/** @returns {void} */
function sortTable() {
  /** @type {HTMLTableElement | null} */
  const table = document.querySelector(`#${order?.section} table`);
  if (!table || !order) return;
  const { column, descending } = order;
  /** @type {(a: HTMLTableCellElement, b: HTMLTableCellElement) => number} */
  const compare = (a, b) =>
    a.dataset.value ? Number(a.dataset.value) - Number(b.dataset.value) : a.innerText.localeCompare(b.innerText);
  const rows = [...table.tBodies[0].rows];
  rows.sort((a, b) => compare(a.cells[column], b.cells[column]) * (descending ? -1 : 1));
  table.tBodies[0].append(...rows);
  for (const header of table.rows[0].cells) {
    header.ariaSort = header.cellIndex !== column ? null : descending ? "descending" : "ascending";
  }
}

document.addEventListener("click", (event) => {
  const header = event.target instanceof Element && event.target.closest("table.sortable thead th");
  if (!(header instanceof HTMLTableCellElement)) return;
  const section = header.closest("section")?.id ?? "";
  const again = order?.section === section && order.column === header.cellIndex;
  order = { section, column: header.cellIndex, descending: again ? !order?.descending : header.classList.contains("number") };
  sortTable();
});

/**
 * Puts newer content in place, keeping what the reader has opened, sorted and focused.
 * @param {HTMLElement} shown
 * @param {HTMLElement} fresh
 * @returns {void}
 */
function replace(shown, fresh) {
  const before = new Map([...shown.querySelectorAll("details")].map((row) => [row.dataset.key, row]));
  const focused = document.activeElement?.closest("details")?.dataset.key;
  shown.replaceWith(fresh);
  for (const row of fresh.querySelectorAll("details")) {
    row.open = before.get(row.dataset.key)?.open ?? row.open;
    if (row.dataset.key === focused) row.querySelector("summary")?.focus({ preventScroll: true });
  }
  sortTable();
}

/**
 * Each refresh reads the logs again, so slow ones are spaced further apart.
 * @returns {Promise<void>}
 */
async function refresh() {
  const started = performance.now();
  const shown = document.querySelector("main");
  if (shown && !document.hidden && getSelection()?.isCollapsed) {
    const text = await fetch(location.href).then((reply) => reply.text(), () => "");
    const fresh = new DOMParser().parseFromString(text.slice(text.indexOf("<main")), "text/html").querySelector("main");
    if (fresh && fresh.dataset.live !== shown.dataset.live) replace(shown, fresh);
  }
  setTimeout(refresh, Math.max(3000, 20 * (performance.now() - started)));
}

if (document.querySelector("main[data-live]")) setTimeout(refresh, 3000);
