// The keys that the desk and the page for rulings share.

export const find = (selector) => document.querySelector(selector);

export const announce = (text) => {
  find("#announce").textContent = text;
};

export const showKeys = () => find("#keys").showModal();

function toggleGuidelines() {
  const panels = [...document.querySelectorAll(".guideline")];
  const open = !panels.some((panel) => panel.open);
  for (const panel of panels) panel.open = open;
}

// `handle` gets each key that is not being typed into something, and says whether it used it.
export function onKey(handle) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (find("dialog[open]") || event.target.matches("input[type=text]")) return;
    // On some layouts the digits need Shift, so their place on the keyboard counts too.
    const typed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const key = event.code.match(/^Digit([1-9])$/)?.[1] ?? typed;
    const shared = { "?": showKeys, g: toggleGuidelines }[typed];
    if (shared) shared();
    if (shared || handle(key, event)) event.preventDefault();
  });
}

// Press the button in `scope` that has this key. A key held down would answer texts that nobody has read.
export function press(key, event, scope) {
  const buttons = [...(scope?.querySelectorAll("[aria-keyshortcuts]:not([hidden], :disabled)") ?? [])];
  const button = buttons.find((candidate) => candidate.getAttribute("aria-keyshortcuts") === key);
  if (button && !event.repeat) button.click();
  return Boolean(button);
}
