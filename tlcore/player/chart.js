// One figure in a box. It is drawn once for a whole run, and `seek` then moves it to any step without a redraw.
// A trace with `meta.grows` is uncovered up to the step's x. `layout.meta.moves` holds other traces' values by step.

const TITLE_ROOM = 36; // pixels of a figure's top margin, less a line of text
const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const CONFIG = { displaylogo: false, showSendToCloud: false, displayModeBar: IS_TOUCH || "hover" };
const AT_ONCE = { transition: { duration: 0 }, frame: { duration: 0, redraw: false }, mode: "immediate" };
const SVG = "http://www.w3.org/2000/svg";

class Chart {
  constructor(box, onpick) {
    this.box = Object.assign(box, { role: "figure" });
    this.title = box.appendChild(element("b.title")); // Plotly's own would be cut at the edge, not wrapped
    this.id = `tlcore-${Math.random().toString(36).slice(2)}`;
    if (onpick) onPlotClick(box, (x, y) => this.picks && onpick(this.rowAt(x, y)));
    // Out of sight a chart waits, so that a slow browser spends its time on what shows.
    new IntersectionObserver((changes) => {
      this.isInSight = changes.at(-1).isIntersecting;
      this.seek(this.step, this.x);
    }).observe(box);
    new ResizeObserver(() => (box.isConnected ? this.show(this.json) : Plotly.purge(box))).observe(box);
  }

  // Plotly.react redraws in place: no blank frame, and zoom and legend toggles survive.
  show(json) {
    this.json = json;
    this.drawing = Promise.allSettled([this.drawing]).then(() => this.draw());
  }

  async draw() {
    const { box, json } = this;
    const { color, fontFamily, fontSize } = getComputedStyle(box);
    const width = box.clientWidth;
    const state = [json, color, width, box.clientHeight].join();
    if (!json || !width || state === box.drawn) return;
    const { data, layout } = JSON.parse(json);
    const title = plainText(layout.title.text);
    this.title.textContent = title;
    const height = box.clientHeight - this.title.offsetHeight;
    const clear = "rgba(0,0,0,0)";
    const font = { color, family: fontFamily, size: parseFloat(fontSize) };
    const modebar = { bgcolor: clear, color: "#8A8F98", activecolor: color };
    const margin = { ...layout.margin, t: layout.margin.t - TITLE_ROOM + font.size, r: (layout.margin.r * font.size) / 12 };
    const look = { title: null, margin, font, modebar, width, height, paper_bgcolor: clear, plot_bgcolor: clear };
    this.moves = (layout.meta?.moves ?? []).map((move) => ({ ...move, steps: JSON.parse(move.steps) }));
    this.picks = layout.meta?.picks;
    box.classList.toggle("pickable", Boolean(this.picks));
    box.config ??= { ...CONFIG, modeBarButtons: [[...fileButtons(data), ...(IS_TOUCH ? [] : ["resetScale2d"])]] };
    Object.assign(box, { ariaLabel: title, titled: layout, drawn: null });
    // Resized during a move, Plotly would leave a second subplot where the old size had it.
    if (box.layout?.height !== height || box.layout.width !== width) Plotly.purge(box);
    // A finger scrolls the page, and does not zoom.
    await Plotly.react(box, data, { ...layout, ...look, meta: null, uirevision: title, dragmode: !IS_TOUCH && "zoom" }, box.config);
    box.removeAllListeners("plotly_afterplot");
    box.on("plotly_afterplot", () => {
      this.uncover();
      if (this.picks && this.moves.length) this.slideDots({});
    });
    box.drawn = state;
    this.movedTo = null;
    this.seek(this.step, this.x);
  }

  // Without an `x`, all is uncovered.
  seek(step, x) {
    Object.assign(this, { step, x });
    if (!this.box.drawn || !this.box._fullLayout || step == null) return;
    this.uncover();
    if (!this.isInSight || !this.moves.length || this.movedTo === step) return;
    this.movedTo = step;
    const data = this.box.data.map(() => ({})); // Plotly would wipe the subplot of a trace that is not listed
    for (const { trace, name, steps, choices } of this.moves) {
      const values = steps[Math.min(step, steps.length - 1)];
      data[trace][name] = choices ? values.map((code) => choices[code]) : values;
    }
    if (this.picks) this.slideDots(data[1]);
    else Plotly.animate(this.box, { data }, AT_ONCE).catch(() => {}); // a later step may overtake it
  }

  // Plotly.animate would restyle each of the rows' dots, which halves the frame rate.
  slideDots(places) {
    const { data, _fullLayout: { xaxis, yaxis } } = this.box;
    const { x, y } = Object.assign(data[1], places);
    const dots = [...this.box.querySelectorAll(".scatterlayer .trace")].find((drawn) => drawn.__data__[0].trace.index === 1);
    for (const dot of dots.querySelectorAll(".point")) {
      const row = dot.__data__.i;
      dot.setAttribute("transform", `translate(${xaxis.c2p(x[row])},${yaxis.c2p(y[row])}) scale(${row === this.marked ? 2.6 : 0.9})`);
    }
  }

  // The row of a heat map's line, or of the nearest dot.
  rowAt(x, y) {
    const { data, _fullLayout: { xaxis, yaxis } } = this.box;
    if (data[0].z) return this.picks[Math.max(0, Math.min(Math.round(y), this.picks.length - 1))];
    const distances = data[1].x.map((_, at) => Math.hypot((data[1].x[at] - x) * xaxis._m, (data[1].y[at] - y) * yaxis._m));
    return distances.indexOf(Math.min(...distances));
  }

  mark(row) {
    Object.assign(this, { marked: row, movedTo: null });
  }

  uncover() {
    const { box, id, x } = this;
    const { xaxis, _defs } = box._fullLayout;
    if (!box.querySelector(`#${id}`)) {
      const clip = _defs.node().appendChild(document.createElementNS(SVG, "clipPath"));
      clip.id = id;
      clip.innerHTML = '<rect x="-20" y="-20" height="9999"/>';
    }
    const pixels = x == null ? xaxis._length + 20 : xaxis.c2p(x) + 3;
    box.querySelector(`#${id} rect`).setAttribute("width", Math.max(pixels + 20, 0) || 0);
    for (const drawn of box.querySelectorAll(".scatterlayer .trace, .heatmaplayer .hm")) {
      drawn.style.clipPath = drawn.__data__[0].trace.meta?.grows ? `url(#${id})` : "";
    }
  }
}

// Plotly's own click event needs a hovered point, and is lost if a redraw comes between.
function onPlotClick(box, listener) {
  box.onpointerdown = (press) => (box.press = press); // a tap makes two clicks, and one lacks its place
  box.onclick = ({ target }) => {
    if (!box.press || !target.matches(".nsewdrag")) return;
    const { clientX, clientY } = box.press;
    box.press = null;
    const { left, top } = target.getBoundingClientRect();
    listener(box._fullLayout.xaxis.p2d(clientX - left), box._fullLayout.yaxis.p2d(clientY - top));
  };
}
