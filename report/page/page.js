"use strict";

const colours = new Map(Object.entries({
  "forward": "#6fbdec", "loss": "#8f86d8", "backward": "#3d84d6", "optimizer": "#22a880",
  "communication": "#d55e30", "copy": "#cc7fc0", "prepare": "#e0921a", "launch": "#d6c544",
  "CPU work": "#a9805b", "wait": "#dde2ea", "bubble": "#eef1f5",
}));
const colourOf = (activity) => colours.get(activity) ?? "#808690";

function timeText(nanoseconds, digits = 3) {
  const [size, unit] =
    [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => nanoseconds >= size) ?? [1, "ns"];
  return `${Number((nanoseconds / size).toPrecision(digits))} ${unit}`;
}

// A row for each run's title and for each of its lanes, with the events unpacked.
function rowsOf({ runs, labels }) {
  return runs.flatMap(({ title, lanes }) => [
    { name: title, isTitle: true, events: [] },
    ...lanes.map(({ name, events: numbers }) => {
      const events = [];
      for (let i = 0, start = 0; i < numbers.length; i += 3) {
        start += numbers[i];
        events.push({ start, end: start + numbers[i + 1], label: labels[numbers[i + 2]] });
      }
      return { name, events };
    }),
  ]);
}

class Timeline {
  static rowHeight = 24;
  static namesWidth = 170;

  constructor(figure) {
    this.canvas = figure.querySelector("canvas");
    this.tip = figure.querySelector(".tip");
    const data = JSON.parse(figure.querySelector(".data").textContent);
    this.rows = rowsOf(data);
    this.whole = this.rows.reduce((end, row) => Math.max(end, row.events.at(-1)?.end ?? 0), 1);
    for (const activity of new Set(data.labels.map((label) => label[0]))) {
      const entry = figure.querySelector(".key").appendChild(document.createElement("span"));
      entry.textContent = activity;
      entry.style.borderColor = colourOf(activity);
    }
    this.listen(figure);
    this.show(0, this.whole);
  }

  get scale() { return (this.canvas.clientWidth - Timeline.namesWidth) / this.length; }
  timeAt(x) { return this.start + (x - Timeline.namesWidth) / this.scale; }
  xOf(time) { return Timeline.namesWidth + (time - this.start) * this.scale; }

  show(start, length) {
    this.length = length;
    this.start = Math.max(0, Math.min(start, this.whole - length));
    this.draw();
  }

  zoom(factor, around = this.start + this.length / 2) {
    const length = Math.min(Math.max(this.length * factor, 1000), this.whole);
    this.show(around - (around - this.start) * length / this.length, length);
  }

  listen(figure) {
    const { canvas } = this;
    new ResizeObserver(() => this.draw()).observe(figure);
    for (const button of figure.querySelectorAll("button"))
      button.onclick = () => this.zoom(Number(button.dataset.zoom));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 200), this.timeAt(event.offsetX));
    };
    canvas.onkeydown = ({ key }) => {
      const pan = { ArrowLeft: -0.2, ArrowRight: 0.2 }[key];
      if (pan) this.show(this.start + pan * this.length, this.length);
      if (key === "+" || key === "-") this.zoom(key === "+" ? 0.5 : 2);
    };
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointerleave = () => { this.tip.hidden = true; };
    canvas.onpointermove = (event) => {
      if (event.buttons) this.show(this.start - event.movementX / this.scale, this.length);
      this.describe(event.offsetX, event.offsetY);
    };
  }

  describe(x, y) {
    const row = this.rows[Math.floor(y / Timeline.rowHeight) - 1];
    const time = this.timeAt(x);
    const event = row?.events.find(({ start, end }) => start <= time && time < end + 1 / this.scale);
    this.tip.hidden = !event || x < Timeline.namesWidth;
    if (this.tip.hidden) return;
    const [activity, ...lines] = event.label;
    this.tip.textContent = [...lines, `${timeText(event.end - event.start)}, ${activity}`].join("\n");
    this.tip.style.left = `${Math.min(x + 12, this.canvas.clientWidth - this.tip.offsetWidth)}px`;
    this.tip.style.top = `${y + 16}px`;
  }

  draw() {
    const { canvas } = this;
    const height = (this.rows.length + 1) * Timeline.rowHeight + 6;
    const sharpness = Math.max(devicePixelRatio, 2);  // enough for print
    canvas.width = canvas.clientWidth * sharpness;
    canvas.height = height * sharpness;
    const pen = canvas.getContext("2d");
    pen.scale(sharpness, sharpness);
    pen.textBaseline = "middle";
    this.drawRuler(pen, height);
    this.rows.forEach((row, i) => this.drawRow(pen, row, (i + 1) * Timeline.rowHeight));
  }

  drawRuler(pen, height) {
    const power = 10 ** Math.floor(Math.log10(this.length / 5));
    const spacing = [5, 2, 1].find((each) => each * power <= this.length / 5) * power;
    pen.font = "12px system-ui, sans-serif";
    for (let tick = Math.ceil(this.start / spacing); tick * spacing < this.start + this.length; ++tick) {
      const x = this.xOf(tick * spacing);
      pen.fillStyle = "#dde2ea";
      pen.fillRect(x, 4, 1, height);
      pen.fillStyle = "#556175";
      pen.fillText(tick > 0 ? timeText(tick * spacing, 9) : "0", x + 4, 12);
    }
  }

  drawRow(pen, { name, isTitle, events }, top) {
    const middle = top + Timeline.rowHeight / 2;
    pen.font = `${isTitle ? "bold" : ""} 12px system-ui, sans-serif`;
    pen.fillStyle = "#1a2230";
    pen.fillText(name, 0, middle, isTitle ? undefined : Timeline.namesWidth - 8);
    for (const { start, end, label } of events) {
      const left = Math.max(this.xOf(start), Timeline.namesWidth);
      const width = Math.min(this.xOf(end), this.canvas.clientWidth) - left;
      if (width <= 0) continue;
      pen.fillStyle = colourOf(label[0]);
      pen.fillRect(left, top + 2, width > 4 ? width - 1 : width + 0.25, Timeline.rowHeight - 4);
      pen.fillStyle = "#0b0e14";
      if (width > 30 && label[1] && pen.measureText(label[1]).width < width - 8)
        pen.fillText(label[1], left + 4, middle);
    }
  }
}

// A row hides or shows the deeper rows that follow it.
function makeFoldable(table) {
  const rows = [...table.tBodies[0].rows];
  const depthOf = (row) => Number(row?.dataset.depth ?? 0);
  const update = () => {
    let folded = Infinity;
    for (const row of rows) {
      row.hidden = depthOf(row) > folded;
      if (!row.hidden) folded = row.ariaExpanded === "false" ? depthOf(row) : Infinity;
    }
  };
  rows.forEach((row, i) => {
    if (depthOf(rows[i + 1]) <= depthOf(row)) return;
    const percent = parseFloat(row.querySelector(".bar div")?.style.width);
    row.ariaExpanded = String(percent >= 15);
    row.tabIndex = 0;
    row.onclick = () => {
      row.ariaExpanded = String(row.ariaExpanded === "false");
      update();
    };
    row.onkeydown = ({ key }) => { if (key === "Enter") row.click(); };
  });
  update();
}

const timelines = [...document.querySelectorAll(".timeline")].map((figure) => new Timeline(figure));
document.querySelectorAll(".tree").forEach(makeFoldable);
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
