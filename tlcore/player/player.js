// Plays a film, as film.py makes it: it moves every chart and headline figure together, and asks no server.

const PACES = { slow: 0.25, normal: 1, fast: 3, full: Infinity }; // times the film's own pace

// `kind` is a tag, with any class after a dot. Text is only ever set as text, since it may be a user's.
function element(kind, ...children) {
  const [tag, className = ""] = kind.split(".");
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const elementWith = (kind, properties, ...children) => Object.assign(element(kind, ...children), properties);
const button = (label, onclick) => elementWith("button", { onclick }, label);
const sentence = ([lead, text, tone]) => element("span", element(`b.${tone}`, lead), ` ${text} `);

class Player {
  constructor(root) {
    this.root = root;
    this.charts = new Map(); // by the figure's name
    this.playButton = button("Play", () => this.play(!this.isPlaying));
    this.scrubber = elementWith("input", { type: "range", ariaLabel: "Step in view", title: "Space plays, and the arrows step" });
    this.scrubber.oninput = () => this.hold(this.scrubber.valueAsNumber); // also by the arrow keys
    this.scrubber.onkeydown = (press) => {
      if (press.key !== " ") return;
      press.preventDefault(); // or the page would scroll
      this.play(!this.isPlaying);
    };
    const paces = Object.keys(PACES).map((name) => new Option(`${name[0].toUpperCase()}${name.slice(1)} pace`, name));
    this.pace = elementWith("select", { ariaLabel: "Pace", value: "normal" }, ...paces);
    for (const part of ["counter", "status", "headline", "verdict", "figures", "about", "more", "caption"]) {
      this[part] = element(`div.${part}`);
    }
    const steps = [button("Back", () => this.hold(this.step - 1)), button("Step", () => this.hold(this.step + 1))];
    this.controls = element("div.controls", this.playButton, ...steps, this.scrubber, this.counter, this.pace);
    this.folded = element("details", element("summary", "More charts"), this.more);
    this.folded.ontoggle = () => this.draw();
    this.panel = new RowPanel((row) => this.pick(row));
    root.classList.add("tlcore-player");
    const numbers = element("div.numbers", this.headline, element("div.words", this.status, this.verdict));
    root.append(this.controls, numbers, this.figures, this.about, this.caption, this.folded);
  }

  // A film with the `id` of the last is the same run, further on. `status` says what its fit is doing, until it ends.
  show(film, { id, status = "", pace, lesson } = {}) {
    this.status.textContent = status;
    // The last run stays until this one has a step, so that the charts neither blink nor move.
    if (this.root.classList.toggle("outdated", Boolean(this.last && status && !film.steps.length))) return;
    const isNew = !this.film || id !== this.id;
    Object.assign(this, { film, id, lesson, last: Math.max(film.steps.length - 1, 0) });
    this.scrubber.max = this.last;
    this.controls.hidden = !status && !this.last;
    this.folded.hidden = !Object.keys(film.more).length;
    this.about.replaceChildren(...film.about.map((line) => element("div", sentence(line))));
    this.caption.textContent = film.caption;
    if (isNew) {
      if (pace in PACES && pace !== this.linkedPace) this.pace.value = this.linkedPace = pace;
      this.position = matchMedia("(prefers-reduced-motion)").matches ? Infinity : 0;
      this.isPlaying = true;
    }
    if (film.panel) this.panel.show(film.panel);
    this.draw();
    this.pick(this.row < film.panel?.rows.length ? this.row : null); // so that a rerun shows the same row
    this.play(this.isPlaying, false);
  }

  get step() {
    return Math.min(Math.floor(this.position), this.last);
  }

  draw() {
    const before = this.charts;
    this.charts = new Map();
    const place = (grid, figures) => {
      const boxes = Object.entries(figures).map(([name, json]) => {
        const chart = before.get(name) ?? new Chart(element("div.tlcore-chart"), (row) => this.pick(row));
        this.charts.set(name, chart);
        chart.show(json); // which draws once the box is in its place
        return chart.box;
      });
      if (grid === this.figures && this.film.panel) boxes.push(this.panel.box);
      if (boxes.length !== grid.children.length || boxes.some((box, at) => box !== grid.children[at])) grid.replaceChildren(...boxes);
    };
    place(this.figures, this.film.figures);
    place(this.more, this.folded.open ? this.film.more : {});
    this.drawing = Promise.allSettled(Array.from(this.charts.values(), (chart) => chart.drawing));
    this.render();
  }

  async play(isPlaying, rewinds = true) {
    this.isPlaying = isPlaying;
    this.playButton.textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying && rewinds && this.step === this.last && !this.status.textContent) this.position = 0;
    if (this.isTicking || !isPlaying) return;
    this.isTicking = true;
    await this.drawing; // or the first steps would pass unseen
    let before = await new Promise(requestAnimationFrame);
    while (this.isPlaying && this.root.isConnected) {
      const now = await new Promise(requestAnimationFrame);
      const step = this.step;
      const seconds = Math.min(Math.max(now - before, 1), 200) / 1000; // a hidden tab must not skip ahead
      before = now;
      if (!this.isPlaying) break;
      this.position = Math.min(this.position + seconds * this.film.pace * PACES[this.pace.value], this.last);
      if (this.step !== step) this.render();
      if (this.step === this.last && !this.status.textContent) this.play(false);
    }
    this.isTicking = false;
  }

  hold(step) {
    this.position = Math.max(0, Math.min(step, this.last));
    this.play(false);
    this.render();
  }

  pick(row) {
    if (!this.film.panel) return;
    this.row = row ?? undefined;
    this.panel.open(row);
    for (const chart of this.charts.values()) chart.mark(row);
    this.render();
  }

  render() {
    const { film, step } = this;
    const x = film.steps[step];
    this.root.dataset.step = this.scrubber.value = step;
    this.scrubber.ariaValueText = this.counter.textContent = x == null ? "" : `${film.stepName} ${x} of ${film.steps.at(-1)}`;
    const metric = ([label, value]) => elementWith("div.metric", { title: film.helps[label] ?? "" }, element("small", label), element("b", value));
    this.headline.replaceChildren(...film.headlines[step].map(metric));
    this.verdict.replaceChildren(...film.sentences[step].map(sentence));
    if (this.lesson && film.sentences[step].some(([lead]) => lead.startsWith("Transfer hurts"))) {
      this.verdict.append(elementWith("a", { href: this.lesson, target: "_blank" }, "When does transfer hurt?"));
    }
    if (film.panel) this.panel.seek(step, x);
    for (const chart of this.charts.values()) chart.seek(step, step < this.last ? x : null);
  }
}
