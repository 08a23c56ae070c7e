const episodes = [...document.querySelectorAll("details")];
const filters = [...document.querySelectorAll("select")];

function addPlayer(episode) {
  const slider = episode.querySelector("input");
  if (!slider) return;
  const video = episode.querySelector("video");
  // Only now: Chromium refuses a source that began to load inside a template.
  if (video) video.src = video.dataset.src;
  const picture = episode.querySelector(".media img");
  const rows = [...episode.querySelectorAll(".commands tr")];
  const timeOf = (element) => Number(element.querySelector("button").dataset.time);

  function show(time, row = rows.findLast((each) => timeOf(each) <= time + 1e-3)) {
    slider.value = time;
    episode.querySelector("output").textContent = `${time.toFixed(1)} s`;
    for (const line of episode.querySelectorAll(".playhead")) {
      line.setAttribute("d", `M${(100 * time) / slider.max} 0V100`);
    }
    rows.forEach((each) => each.classList.toggle("current", each === row));
    const keyframe = row?.querySelector("img");
    if (picture && keyframe) picture.src = keyframe.src;
  }

  function seek(time, row) {
    if (video) video.currentTime = time;
    show(time, row);
  }

  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  video?.addEventListener("timeupdate", () => show(video.currentTime));
  episode.addEventListener("click", ({ target, clientX }) => {
    const [plot, row, button] = ["svg", "tr", "button"].map((name) => target.closest(name));
    if (plot) {
      const box = plot.getBoundingClientRect();
      seek((Math.max(clientX - box.left, 0) / box.width) * slider.max);
    } else if (row && !target.closest("a")) {
      seek(timeOf(row), row);
    } else if (button) {
      seek(Number(button.dataset.time));
    }
  });
  const marked = episode.querySelector(".marked");
  if (marked) seek(timeOf(marked), marked);
}

function fill(episode) {
  const template = episode.querySelector("template");
  if (template) {
    template.replaceWith(template.content);
    addPlayer(episode);
  }
}

function applyFilters() {
  const fits = (value, wanted) => !wanted || (wanted === "no success" ? value !== "success" : value === wanted);
  for (const episode of episodes) {
    episode.hidden = !filters.every(({ name, value }) => fits(episode.dataset[name], value));
  }
  const shown = episodes.filter((episode) => !episode.hidden).length;
  document.getElementById("shown")?.replaceChildren(`${shown} of ${episodes.length} shown`);
}

// The address holds the filters and the open episodes, so that Back and links find the place.
function rememberPlace() {
  const place = new URLSearchParams([
    ...filters.filter(({ value }) => value).map(({ name, value }) => [name, value]),
    ...episodes.filter(({ open }) => open).map(({ dataset }) => ["episode", dataset.name]),
  ]);
  history.replaceState({ top: scrollY }, "", `#${place}`);
}

function restorePlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  const names = new Set(place.getAll("episode"));
  for (const filter of filters) filter.value = place.get(filter.name) ?? "";
  applyFilters();
  for (const episode of episodes) {
    episode.open = names.has(episode.dataset.name) || episodes.length === 1;
    if (episode.open) fill(episode);
  }
  if (history.state) scrollTo(0, history.state.top);
  else if (names.size) episodes.find(({ open }) => open)?.scrollIntoView();
}

for (const episode of episodes) {
  episode.addEventListener("toggle", () => {
    if (episode.open) fill(episode);
    rememberPlace();
  });
}
for (const filter of filters) {
  filter.addEventListener("change", () => {
    applyFilters();
    rememberPlace();
  });
}
history.scrollRestoration = "manual";
addEventListener("click", ({ target }) => target.closest("a") && rememberPlace());
addEventListener("scrollend", rememberPlace);
addEventListener("hashchange", restorePlace);
restorePlace();
