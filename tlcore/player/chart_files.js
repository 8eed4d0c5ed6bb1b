// A chart's two files: the picture as SVG, and its points as CSV. Curves are whole, and all else is as at the click.
const fileButtons = (traces) => [
  { name: "Download as SVG", icon: Plotly.Icons.camera, click: saveSvg },
  ...(traces.some(holdsData) ? [{ name: "Download its data as CSV", icon: Plotly.Icons.disk, click: saveCsv }] : []),
];
const SVG_WIDTH = 800, SVG_HEIGHT = 480; // pixels, at least: a figure for a page, however small it is on screen
const SVG_LETTER = 11; // pixels, of its title

const fileName = (box) => box.ariaLabel.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");

// Black on white in a common font, whatever the page's theme.
function saveSvg(box) {
  const font = { ...box.layout.font, color: "black", family: "Helvetica, Arial, sans-serif" };
  const width = Math.max(SVG_WIDTH, box.clientWidth, SVG_LETTER * box.ariaLabel.length);
  const height = Math.max(SVG_HEIGHT, box.clientHeight);
  const { title, margin } = box.titled;
  const layout = { ...box.layout, title, margin, font, paper_bgcolor: "white" };
  Plotly.downloadImage({ data: box.data, layout }, { format: "svg", filename: fileName(box), width, height });
}

// Guides are marked with NO_DATA, from plots/figure.py.
const holdsData = (trace) => trace.meta?.csv !== false;

function saveCsv(box) {
  // Only _fullData has Plotly's packed arrays unpacked.
  const rows = box._fullData
    .filter((trace) => trace.visible === true && holdsData(box.data[trace.index]))
    .flatMap((trace) => rowsOf(trace, box.data[trace.index], box.layout));
  const header = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const lines = [header, ...rows.map((row) => header.map((name) => row.get(name)))].map((cells) => cells.map(csvCell).join(",") + "\r\n");
  const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  elementWith("a", { href, download: `${fileName(box)}.csv` }).click();
  URL.revokeObjectURL(href);
}

// Each row maps a column's name to its cell. A point without a value makes none.
function rowsOf(trace, { name, meta }, { xaxis, yaxis }) {
  const row = (...cells) => new Map([["Series", name], ...cells].filter(([, cell]) => cell != null));
  const onAxis = (axis, value, untitled) => [axis.title?.text || untitled, nameAt(axis, value)];
  if (meta?.csv) {
    const rows = meta.csv[0][1].map((_, index) => meta.csv.map(([column, cells]) => [column, cells[index]]));
    return rows.filter((cells) => cells.at(-1)[1] != null).map((cells) => row(...cells));
  }
  if (trace.z) {
    return Array.from(trace.z).flatMap((values, down) =>
      Array.from(values).flatMap((value, across) =>
        Number.isFinite(value) ? [row(onAxis(yaxis, down, "Row"), onAxis(xaxis, trace.x?.[across] ?? across, "Column"), ["Value", value])] : []));
  }
  return Array.from(trace.x ?? []).flatMap((x, index) =>
    x == null || trace.y[index] == null ? [] : [row(onAxis(xaxis, x, "x"), onAxis(yaxis, trace.y[index], "y"))]);
}

// On an axis of names, that of the nearest tick: one name may stand under a group of columns.
function nameAt({ tickvals, ticktext }, value) {
  if (!ticktext) return value;
  const distances = tickvals.map((tick) => Math.abs(tick - value));
  return ticktext[distances.indexOf(Math.min(...distances))];
}

// Undoes the labels' HTML. A line that was broken after a hyphen had no space there.
const plainText = (html) =>
  html.replace(/(\w-)<br>/g, "$1").replaceAll("<br>", " ").replace(/<[^>]*>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = plainText(value);
  const isFormula = /^\s*[-+=@＝＋－＠]/.test(text) && Number.isNaN(Number(text));
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
