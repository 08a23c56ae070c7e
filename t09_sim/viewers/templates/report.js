const episodes = [...document.querySelectorAll("details")];
const filters = [...document.querySelectorAll("select")];
const players = new Map();
const CONTROLS = "summary, a, button, input, video";

function fill(episode) {
  const template = episode.querySelector("template");
  if (template) {
    template.replaceWith(template.content);
    if (episode.querySelector(".episode")) players.set(episode, new Player(episode));
  }
}

function jumpTo(episode, link) {
  episode.open = true;
  fill(episode);
  players.get(episode).seekTo(link);
  players.get(episode).scrollToCurrent();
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
  history.replaceState({ top: scrollY, moments: listMoments(), focus: findFocus() }, "", `#${place}`);
}

function listMoments() {
  return [...players].map(([episode, { step, row, rows }]) => [episodes.indexOf(episode), step, rows.indexOf(row)]);
}

function findFocus() {
  const episode = document.activeElement?.closest("details");
  return episode && [episodes.indexOf(episode), [...episode.querySelectorAll(CONTROLS)].indexOf(document.activeElement)];
}

function restoreState({ top, moments, focus }) {
  for (const [episode, step, row] of moments) {
    const player = players.get(episodes[episode]);
    player?.seek(step, player.rows[row]);
  }
  if (focus) episodes[focus[0]]?.querySelectorAll(CONTROLS)[focus[1]]?.focus({ preventScroll: true });
  scrollTo(0, top);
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
  if (history.state?.moments) restoreState(history.state);
  else if (names.size) episodes.find(({ open }) => open)?.scrollIntoView();
}

for (const episode of episodes) {
  episode.addEventListener("toggle", () => {
    if (episode.open) fill(episode);
    rememberPlace();
  });
  episode.querySelector(".jump")?.addEventListener("click", (event) => {
    event.preventDefault();
    jumpTo(episode, event.target);
  });
}
for (const filter of filters) {
  filter.addEventListener("change", () => {
    applyFilters();
    rememberPlace();
  });
}
history.scrollRestoration = "manual";
for (const event of ["click", "change", "scrollend", "beforeunload"]) addEventListener(event, rememberPlace);
addEventListener("hashchange", restorePlace);
restorePlace();
