// One key answers. The page shows the next text only once the server has saved the last.

document.addEventListener("keydown", (event) => {
  // A key held down would answer texts that nobody has read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = [...document.querySelectorAll("#desk button[aria-keyshortcuts]")].find(
    (candidate) => candidate.getAttribute("aria-keyshortcuts") === event.key,
  );
  if (button) {
    event.preventDefault();
    button.click();
  }
});

const showUnsaved = () => {
  document.querySelector("#unsaved").hidden = false;
};
document.addEventListener("htmx:sendError", showUnsaved);
document.addEventListener("htmx:responseError", showUnsaved);
document.addEventListener("htmx:afterSettle", () => {
  document.querySelector("#announce").textContent = document.querySelector(".sentence, #desk h1").textContent;
});
