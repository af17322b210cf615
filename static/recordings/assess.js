// Sends the form with progress. A refusal comes back as the page, whose errors are shown in place.
import { begin, end, failure, megabytes, problem, send, show } from "./sending.js";

const form = document.getElementById("assess");
const { file, keep, consent } = form.elements;
const most = Number(form.dataset.mostBytes);

form.addEventListener("change", () => {
  const advice = `The file is larger than the limit of ${megabytes(most)} MB. Shorten or compress it.`;
  file.setCustomValidity(file.files[0]?.size > most ? advice : "");
  if (keep) consent.required = keep.checked;
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  begin();
  const report = (share) => show(share, share < 1 ? `${Math.round(share * 100)}% sent` : "Checking the file…");
  const request = await send(form.action, new FormData(form), report);
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  if (page.getElementById("live")) {
    end("Sent.");
    return location.assign(request.responseURL);
  }
  const errors = [...page.querySelectorAll(".notice.error, .errorlist li")].map((each) => each.textContent);
  (errors.length ? errors : [failure(request)]).forEach(problem);
  end("The recording was not assessed.");
});
