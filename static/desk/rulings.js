// Ruling by keyboard. The page shows the next disagreement only once the server has saved the last ruling.

import { announce, find, onKey, press, showKeys } from "./keys.js";
import { cue, isNativeKey, playerKey } from "./player.js";

onKey((key, event) => !isNativeKey(event) && (playerKey(key, event) || press(key, event, find("#ruling")) || press(key, event, find("#ways"))));

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-do=keys]")) showKeys();
});
document.addEventListener("change", (event) => {
  if (event.target.name === "example" && event.target.checked) find("#why").focus();
});
// Enter in a field would press the first answer.
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("#ruling input") || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  event.target.blur();
});

const showUnsaved = () => {
  find("#unsaved").hidden = false;
};
document.addEventListener("htmx:sendError", showUnsaved);
document.addEventListener("htmx:responseError", showUnsaved);
document.addEventListener("htmx:afterSettle", () => {
  announce((find("#item") ?? find("#desk h1")).textContent);
  // A recording that was skipped and is next again must not go on playing unseen.
  find("[hidden] > .player > :first-child")?.pause();
  cue();
});
cue();
