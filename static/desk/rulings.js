// Ruling by keyboard. The page shows the next disagreement only once the server has saved the last ruling.

import { announce, find, onKey, press, showKeys } from "./keys.js";

onKey((key, event) => press(key, event, find("#desk")));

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
document.addEventListener("htmx:afterSettle", () => announce(find(".sentence, #desk h1").textContent));
