// Sends a form's data and shows how much has gone. `fetch` cannot tell that.
const panel = document.getElementById("sending");
const status = panel.querySelector("[role=status]");
const stop = panel.querySelector("button");
const problems = panel.querySelector("ul");
const submit = panel.closest("form").querySelector("button.primary");
const underWay = new Set();
const warn = (event) => event.preventDefault();

export const megabytes = (bytes) => (bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 });
export const halt = () => underWay.forEach((request) => request.abort());
stop.addEventListener("click", halt);

export function begin() {
  problems.replaceChildren();
  panel.hidden = stop.hidden = false;
  submit.disabled = true;
  panel.scrollIntoView({ block: "nearest" });
  addEventListener("beforeunload", warn);
}

export function end(words) {
  status.textContent = words;
  stop.hidden = true;
  submit.disabled = false;
  removeEventListener("beforeunload", warn);
}

export function show(share, words) {
  panel.querySelector("progress").value = share;
  status.textContent = words;
}

export function problem(words) {
  problems.append(Object.assign(document.createElement("li"), { textContent: words }));
}

// Resolves with the request, whatever its status, which is 0 if it was stopped or cut off.
export function send(url, data, onProgress) {
  const request = new XMLHttpRequest();
  underWay.add(request);
  request.upload.addEventListener("progress", (event) => onProgress(event.loaded / event.total));
  return new Promise((resolve) => {
    request.addEventListener("loadend", () => {
      underWay.delete(request);
      resolve(request);
    });
    request.open("POST", url);
    request.send(data);
  });
}

export function failure(request) {
  if (!request.status) return "It was stopped, or the connection was lost.";
  if (request.status === 413) return "The server, or a proxy before it, takes no file of that size.";
  if (request.status === 503) return "The server cannot save just now. Its disk may be full.";
  if (request.status >= 500) return "The server failed.";
  return "You may have been signed out. Sign in again in another tab, then reload this page.";
}
