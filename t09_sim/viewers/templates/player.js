// Keeps one episode's clock, picture, plots and list of commands on the same step.
class Player {
  constructor(episode) {
    this.episode = episode;
    this.rate = Number(episode.querySelector(".episode").dataset.rate);
    this.slider = episode.querySelector("input");
    this.video = episode.querySelector("video");
    this.rows = [...episode.querySelectorAll(".commands tr")];
    this.step = 0;
    this.row = undefined;
    // Only now: Chromium refuses a source that began to load inside a template.
    if (this.video) this.video.src = this.video.dataset.src;
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    this.video?.addEventListener("timeupdate", () => this.followVideo());
    episode.querySelector(".episode").addEventListener("click", (event) => this.onClick(event));
    const jump = episode.querySelector(".jump");
    if (jump) this.seekTo(jump);
    else this.seek(0);
  }

  // A command's steps are those after its start, up to and with its end.
  rowAt(step) {
    return this.rows.find(({ dataset }) => Number(dataset.start) < step && step <= Number(dataset.end));
  }

  seekTo({ dataset }) {
    const numbered = this.rows.find((row) => Number(dataset.index) && row.dataset.index === dataset.index);
    const row = numbered ?? this.rowAt(Number(dataset.step));
    // Without a video, the clock goes to where there is a picture.
    const hasOnlyKeyFrame = !this.video && row?.querySelector("img");
    this.seek(Number(hasOnlyKeyFrame ? row.dataset.end : dataset.step), row);
  }

  seek(step, row = this.rowAt(step)) {
    // The middle of that step's frame, since its edge could round to the frame before.
    if (this.video) this.video.currentTime = (step + 0.5) / this.rate;
    this.show(step, row);
  }

  followVideo() {
    const step = Math.min(Math.floor(this.video.currentTime * this.rate), Number(this.slider.max));
    if (step !== this.step) this.show(step, this.rowAt(step));
  }

  onClick({ target, clientX }) {
    const [plot, row, button] = ["svg", "tr", "button"].map((name) => target.closest(name));
    if (plot) {
      const box = plot.getBoundingClientRect();
      const share = Math.min(Math.max((clientX - box.left) / box.width, 0), 1);
      this.seek(Math.round(share * this.slider.max));
    } else if (row) {
      this.seek(Number(row.dataset.end), row);
    } else if (button) {
      this.seekTo(button);
    }
  }

  show(step, row) {
    this.step = step;
    this.row = row;
    const command = Number(row?.dataset.index) ? `, command ${row.dataset.index}` : "";
    this.slider.value = step;
    this.slider.setAttribute("aria-valuetext", this.seconds(step) + command);
    this.episode.querySelector("output").textContent = this.seconds(step) + command;
    for (const line of this.episode.querySelectorAll(".playhead")) {
      line.setAttribute("d", `M${(100 * step) / this.slider.max} 0V100`);
    }
    for (const each of this.rows) each.classList.toggle("current", each === row);
    this.showKeyFrame();
  }

  showKeyFrame() {
    const picture = this.episode.querySelector(".player img");
    if (!picture) return;
    const hasPicture = (row) => row?.querySelector("img");
    const isPast = (row) => hasPicture(row) && Number(row.dataset.end) <= this.step;
    const row = hasPicture(this.row) ? this.row : this.rows.findLast(isPast);
    const takenAt = row ? Number(row.dataset.end) : 0;
    const what = row ? `after command ${row.dataset.index}` : "at the start";
    picture.src = row ? row.querySelector("img").src : picture.dataset.first;
    this.episode.querySelector(".pictured").textContent =
      `${takenAt === this.step ? "Picture" : "Nearest picture"}: ${this.seconds(takenAt)}, ${what}`;
  }

  seconds(step) {
    return `${(step / this.rate).toFixed(1)} s`;
  }

  scrollToCurrent() {
    const target = this.row ?? this.rows[0];
    target?.querySelector("button").focus({ preventScroll: true });
    (target ?? this.slider).scrollIntoView({ block: innerWidth < 900 ? "end" : "center" });
  }
}
