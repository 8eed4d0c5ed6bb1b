// Puts a chart or the player into a Streamlit page, once plotly.js has come from the server.

const loaded = (address) =>
  (window.tlcorePlotly ??= new Promise((onload, onerror) => {
    document.head.append(elementWith("script", { src: address, onload, onerror }));
  }));

export default function ({ data, parentElement, setStateValue }) {
  const box = parentElement.querySelector(".tlcore");
  if (data.film) box.style.minHeight = "30em"; // or the page would jump when the library arrives
  if (data.figure) {
    box.classList.add("tlcore-chart");
    box.style.height = `${data.height}px`;
    if (data.clickable) sendClicks(box, setStateValue);
  }
  loaded(data.library).then(() => {
    if (data.figure) (box.chart ??= new Chart(box)).show(data.figure);
    if (data.film) (box.player ??= new Player(box)).show(JSON.parse(data.film), data);
  });
}

function sendClicks(box, setStateValue) {
  onPlotClick(box, (x, y) => {
    // Streamlit merges the reruns of quick clicks, so each message repeats the last clicks, with their times.
    box.clicks = [...(box.clicks ?? []), [Date.now(), x, y]].slice(-60);
    setStateValue("clicks", box.clicks);
  });
}
