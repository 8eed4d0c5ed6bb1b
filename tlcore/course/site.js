// The exported course. The part of its address after # says where the reader is, down to each slider.

const main = document.querySelector("main");
const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (place) => `#${new URLSearchParams(place)}`;
const link = (label, place) => elementWith("a", { href: address(place) }, label);
const html = (innerHTML) => elementWith("div", { innerHTML }); // only ours
const entry = (term) => element("div", element("b", term), html(COURSE.glossary[term]));

function openPlace() {
  const { chapter, track = Object.keys(COURSE.tracks).at(-1), glossary } = here();
  const chapters = (COURSE.tracks[track] ?? Object.values(COURSE.tracks).at(-1))[2];
  const at = chapters.indexOf(chapter);
  const beside = (label, step) => (at >= 0 && chapters[at + step] ? [link(label, { track, chapter: chapters[at + step] })] : []);
  document.querySelector("nav").replaceChildren(link("Contents", {}), link("Glossary", { glossary: "" }), ...beside("← Back", -1), ...beside("Next →", 1));
  const title = at >= 0 ? COURSE.titles[chapter] : glossary == null ? "Transfer Lab: the course" : "Glossary";
  document.title = title;
  main.replaceChildren(element("h1", title));
  scrollTo(0, 0);
  if (at >= 0) {
    main.onward = beside("Next chapter →", 1);
    main.append(elementWith("script", { src: `${COURSE.folder}/${chapter}.js` })); // a disk allows no fetch
  } else if (glossary != null) {
    main.append(...Object.keys(COURSE.glossary).map(entry));
  } else {
    for (const [track, [name, purpose, keys]] of Object.entries(COURSE.tracks)) {
      const items = keys.map((key) => element("li", link(COURSE.titles[key], { track, chapter: key })));
      main.append(element("h2", name), purpose, element("ol", ...items));
    }
  }
}

// Each chapter's file calls this.
function arrived(chapter) {
  const place = here();
  if (place.chapter !== chapter.key || main.querySelector(".chapter")) return;
  const { axes } = chapter.scenes;
  const [stage, reading, outcome, why] = ["scenes", "reading", "outcome", "why"].map((name) => element(`div.${name}`));
  const scenes = new Scenes(stage, (film) => {
    if (!stage.isConnected) return; // the reader has moved on
    scenes.passage.innerHTML = film.passage;
    reading.innerHTML = film.reading;
    axes.forEach(({ name }, at) => (place[name] = scenes.values[at].textContent));
    history.replaceState(null, "", address(place));
  });
  const answer = (chosen) => {
    place.answer = chosen;
    options.forEach((option, at) => (option.className = `option ${at === chapter.answer ? "right" : at === chosen ? "wrong" : ""}`));
    outcome.textContent = chosen === chapter.answer ? "Right." : `Not quite. The answer is “${options[chapter.answer].textContent.trim()}”.`;
    why.innerHTML = chapter.why;
  };
  const options = chapter.options.map((option, at) =>
    elementWith("button.option", { innerHTML: option, onclick: () => (answer(at), shown.then(() => scenes.moveTo(chapter.reveal))) }));
  const isAnswered = place.answer in options;
  if (isAnswered) answer(Number(place.answer));
  outcome.role = "status";
  stage.append(reading);
  const terms = element("details", element("summary", "Terms"), ...chapter.terms.map(entry));
  const end = element("div", why, terms, element("p", ...main.onward), element("small", "Synthetic data; real fits."));
  const linked = axes.map(({ name, shown, start }, at) => (shown.includes(place[name]) ? shown.indexOf(place[name]) : isAnswered ? chapter.reveal[at] : start));
  main.append(element("div.chapter", element("div", html(chapter.text), ...options, outcome), stage, end));
  const shown = scenes.show(chapter.scenes, linked);
}

addEventListener("hashchange", openPlace);
openPlace();
