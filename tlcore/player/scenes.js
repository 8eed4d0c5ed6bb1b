// Sliders over the player. Each position has its film, as scenes.py has packed them.

const BEAT = 600; // milliseconds between the moments of a slider that plays

async function gunzipped(base64) {
  const bytes = new Blob([unpacked(base64)]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).json();
}

class Scenes {
  // `onmove` hears of each film that comes into view.
  constructor(root, onmove = () => {}) {
    Object.assign(this, { onmove, sliders: element("div.sliders"), passage: element("div.passage") });
    const stage = element("div");
    this.player = new Player(stage);
    root.append(this.sliders, this.passage, stage);
  }

  async show({ axes, films }, places = axes.map((axis) => axis.start)) {
    const unpackedFilms = await gunzipped(films);
    Object.assign(this, { axes, films: unpackedFilms });
    this.inputs = axes.map(({ label, shown }) => elementWith("input", { type: "range", max: shown.length - 1, ariaLabel: label }));
    this.values = axes.map(() => element("b"));
    const slider = (axis, at) => {
      this.inputs[at].oninput = () => this.moveTo(this.places);
      const play = axis.plays ? [button("Play", ({ target }) => this.play(at, target))] : [];
      return element("div.slider", element("span", `${axis.label}: `, this.values[at]), this.inputs[at], ...play);
    };
    this.sliders.replaceChildren(...axes.map(slider));
    this.moveTo(places);
  }

  get places() {
    return this.inputs.map((input) => input.valueAsNumber);
  }

  moveTo(places) {
    clearTimeout(this.timer);
    for (const play of this.sliders.querySelectorAll("button")) play.textContent = "Play";
    this.inputs.forEach((input, at) => {
      input.value = places[at]; // which keeps it in range
      input.ariaValueText = this.values[at].textContent = this.axes[at].shown[input.value];
    });
    const film = this.films[this.places];
    this.player.show(film); // at the step in view, so that a move shows only what the setting changed
    this.onmove(film);
  }

  play(at, toggle) {
    const last = Number(this.inputs[at].max);
    const advance = () => {
      const place = (this.places[at] + 1) % (last + 1);
      this.moveTo(this.places.with(at, place));
      if (place === last) return;
      toggle.textContent = "Pause";
      this.timer = setTimeout(advance, BEAT);
    };
    toggle.textContent === "Play" ? advance() : this.moveTo(this.places);
  }
}
