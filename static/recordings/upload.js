// Sends each recording by itself, then the form with the ids of those that the server now holds.
import { begin, end, failure, halt, megabytes, problem, send, show } from "./sending.js";

const AT_ONCE = 2;
const form = document.getElementById("upload");
const { recordings, table, consent } = form.elements;
const [mostBytes, mostFiles] = [Number(form.dataset.mostBytes), Number(form.dataset.mostFiles)];
// What the server said of each file, so that a second try sends only the rest.
const answers = new Map();
const ticked = () => form.querySelectorAll("[name=arrivals]:checked").length;

function review() {
  const about = document.getElementById("about-table");
  about.hidden = !table.files.length && !document.querySelector(".notice.error, .errorlist");
  consent.required = recordings.files.length > 0 && !table.files.length;
  const many = recordings.files.length + ticked() > mostFiles;
  recordings.setCustomValidity(many ? `One upload takes at most ${mostFiles} files. Send them in parts.` : "");
}
form.addEventListener("change", review);
review();

async function sendAll(files) {
  const size = (file) => (file.size > mostBytes ? 0 : file.size);
  const total = files.reduce((sum, file) => sum + size(file), 0) || 1;
  const shares = new Map(files.map((file) => [file, Number(answers.has(file))]));
  const waiting = files.filter((file) => !answers.has(file));
  let broken = "";
  const report = () => {
    const bytes = files.reduce((sum, file) => sum + size(file) * shares.get(file), 0);
    const done = files.filter((file) => answers.has(file)).length;
    show(bytes / total, `${done} of ${files.length} checked, ${megabytes(bytes)} of ${megabytes(total)} MB sent`);
  };
  async function work() {
    for (let file; !broken && (file = waiting.shift()); report()) {
      const data = new FormData();
      data.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
      // A file that is too large is not sent, but is reported with the others.
      if (file.size > mostBytes) data.set("too_large", file.name);
      else data.set("file", file);
      const request = await send(form.dataset.receive, data, (share) => (shares.set(file, share), report()));
      if (request.getResponseHeader("Content-Type") !== "application/json") {
        broken ||= `${file.name} was not sent. ${failure(request)}`;
        halt();
        return;
      }
      answers.set(file, JSON.parse(request.responseText));
      if (answers.get(file).problem) problem(`${file.name}: ${answers.get(file).problem}`);
    }
  }
  report();
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return broken;
}

form.addEventListener("submit", async (event) => {
  const files = [...recordings.files];
  if (!files.length) return;
  event.preventDefault();
  begin();
  const broken = await sendAll(files);
  if (broken) return end(`${broken} Upload again to send the rest.`);
  for (const file of files) {
    const field = { type: "hidden", name: "arrivals", value: answers.get(file).id };
    form.append(Object.assign(document.createElement("input"), field));
  }
  recordings.value = "";
  end("Adding them to the batch…");
  form.querySelector("button.primary").disabled = true;
  form.submit();
});
