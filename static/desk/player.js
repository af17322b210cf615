// Playing a recording. The browser's own controls do the same by mouse.

import { announce, find, press } from "./keys.js";

const STEP_SECONDS = 5;
const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 2];
const NATIVE_KEYS = [" ", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

const shown = () => find("#item .player");
const mediaIn = (holder) => holder?.querySelector("audio, video");
// A rater's speed holds for the next recording, which starts by itself if they had started this one.
let speed = 1;
let started = false;

// The browser may want a click first, or the item may have gone. A file that fails is reported by `refresh`.
const play = (media) => media.play().catch(() => {});

function refresh() {
  const player = shown();
  if (!player) return;
  const media = mediaIn(player);
  player.querySelector("[data-play=toggle] span").textContent = media.paused ? "Play" : "Pause";
  player.querySelector("output").textContent = `${media.playbackRate}×`;
  player.querySelector(".error").hidden = !media.error;
}

const deeds = {
  toggle(media) {
    if (media.error) media.load();
    if (media.paused) play(media);
    else media.pause();
  },
  rewind: (media) => (media.currentTime = Math.max(0, media.currentTime - STEP_SECONDS)),
  ahead: (media) => (media.currentTime += STEP_SECONDS),
  slower: (media) => (media.playbackRate = SPEEDS.findLast((each) => each < media.playbackRate) ?? SPEEDS[0]),
  faster: (media) => (media.playbackRate = SPEEDS.find((each) => each > media.playbackRate) ?? SPEEDS.at(-1)),
};

// Call it when the item on show has changed.
export function cue() {
  const media = mediaIn(shown());
  if (!media) return;
  media.playbackRate = media.defaultPlaybackRate = speed;
  if (started) play(media);
  started = !media.paused;
  refresh();
  announce("A recording. K plays and pauses it.");
}

// A browser has few connections to one server, and a recording that nobody will play must not hold one.
export function release(holder) {
  const media = mediaIn(holder);
  media?.removeAttribute("src");
  media?.load();
}

export function playerKey(key, event) {
  const space = key === " " && !event.target.matches("button, summary, input");
  return press(space ? "k" : key, event, shown());
}

// Someone who has tabbed to the browser's controls expects these keys to be theirs.
export const isNativeKey = (event) => event.target.matches("audio, video") && NATIVE_KEYS.includes(event.key);

// While one of those controls has the focus, Chromium lets no key reach the page. So a click must not leave it there.
let tabbing = false;
for (const name of ["keydown", "pointerover"]) document.addEventListener(name, ({ key }) => (tabbing = key === "Tab"));
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("audio, video") && !tabbing) setTimeout(() => target.blur());
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-play]");
  if (!button) return;
  deeds[button.dataset.play](mediaIn(shown()));
  if (event.detail) button.blur();
});

// These events do not bubble.
for (const name of ["play", "pause", "ratechange", "error", "emptied"]) {
  const follow = ({ target }) => {
    if (target !== mediaIn(shown())) return;
    if (name === "play") started = true;
    if (name === "ratechange") speed = target.playbackRate;
    refresh();
  };
  document.addEventListener(name, follow, true);
}
