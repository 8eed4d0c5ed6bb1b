// One row of the target, opened: its text or picture, its path, and what pushes it at the step in view.

function unpacked(base64) {
  const letters = atob(base64);
  return new Int8Array(letters.length).map((_, at) => letters.charCodeAt(at));
}

class RowPanel {
  constructor(onpick) {
    this.list = elementWith("select", { ariaLabel: "Row to follow" });
    this.list.onchange = () => onpick(this.list.value ? Number(this.list.value) : null);
    this.body = element("div.body");
    this.box = element("div.row-panel", this.list, this.body);
  }

  show(panel) {
    this.panel = { ...panel, paths: unpacked(panel.paths), pushes: panel.pushes.map((each) => ({ ...each, values: unpacked(each.values) })) };
    this.list.replaceChildren(new Option("Follow one row…", ""), ...panel.order.map((row) => new Option(panel.rows[row].title, row)));
  }

  open(row) {
    const { rows, cards, arePictures, aboutCards, paths } = this.panel;
    this.row = row;
    this.list.value = row ?? "";
    if (!this.box.classList.toggle("open", row != null)) {
      return this.body.replaceChildren("Click a dot or a line in the first two charts, or pick a row here, to see why it turned.");
    }
    const picture = () => elementWith("img", { src: `data:image/jpeg;base64,${cards[row]}`, alt: "The row's picture" });
    const heights = paths.filter((_, at) => at % rows.length === row);
    const points = Array.from(heights, (height, step) => [step, -height]).join(" ");
    const path = element("div.path");
    path.innerHTML = `<svg viewBox="0 -135 ${heights.length - 1} 270" preserveAspectRatio="none"><path d="M0 0H999"/><polyline points="${points}"/><path class="now"/></svg>`;
    path.append(element("small", "Its path: above the line it is ", element("b", rows[row].last)));
    this.bars = element("div");
    const card = element("blockquote", element("small", aboutCards), arePictures ? picture() : cards[row]);
    this.body.replaceChildren(element("div", rows[row].told), card, path, this.bars);
  }

  seek(step, x) {
    const { row, panel } = this;
    if (row == null) return;
    this.body.querySelector(".now").setAttribute("d", `M${step} -135V135`);
    const { last, sides } = panel.rows[row];
    const groups = panel.pushes.flatMap(({ title, names, steps, values }) => {
      const at = steps.findLastIndex((each) => each <= x);
      const width = values.length / steps.length / panel.rows.length;
      const bar = (name, place) => {
        const push = at < 0 ? 0 : values[(at * panel.rows.length + row) * width + place] / 127;
        const side = sides[Number(push > 0 === (last === sides[1]))];
        const style = `--push: ${Math.abs(push)}; --colour: ${panel.colours[side]}`;
        return elementWith(side === sides[0] ? "div.push left" : "div.push", { title: name, style }, element("span", name));
      };
      const ends = element("div.ends", element("small", `← ${sides[0]}`), element("small", `${sides[1]} →`));
      return [element("b", title), ends, ...(names[row] ?? names[0]).map(bar)];
    });
    this.bars.replaceChildren(...groups);
  }
}
