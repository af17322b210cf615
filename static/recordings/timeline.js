// Ties the transcript, the timeline and its table to the player.
const STEP = 2;
const player = document.getElementById("player");
const track = document.getElementById("track");
const unplayable = () => (document.getElementById("unplayable").hidden = !player.error);
player.addEventListener("error", unplayable);
unplayable();

if (track) {
  // A browser's own recording does not state its length, so the player may not know it.
  const duration = Number(track.getAttribute("aria-valuemax"));
  const transcript = document.getElementById("transcript");
  const words = [...transcript.querySelectorAll("[data-start]")];
  const events = [...document.querySelectorAll("#events [data-start]")].map((each) => Number(each.dataset.start));
  const head = document.getElementById("head");
  let current;

  const draw = () => {
    const time = player.currentTime;
    for (const end of ["x1", "x2"]) head.setAttribute(end, `${Math.min(100, (time / duration) * 100)}%`);
    const now = words.findLast(({ dataset }) => dataset.start <= time + 0.01 && time < dataset.end);
    if (now !== current) {
      current?.classList.remove("now");
      (current = now)?.classList.add("now");
      const top = now ? now.offsetTop - transcript.scrollTop : 0;
      if (top < 0 || top > transcript.clientHeight - 40) transcript.scrollTop += top - 40;
    }
  };
  const follow = () => {
    draw();
    if (!player.paused) requestAnimationFrame(follow);
  };
  const announce = () => {
    track.setAttribute("aria-valuenow", player.currentTime.toFixed(2));
    track.setAttribute("aria-valuetext", `${player.currentTime.toFixed(1)} seconds`);
  };
  const seek = (time) => {
    if (time === undefined) return;
    player.currentTime = Math.min(Math.max(time, 0), duration);
    draw();
    announce();
  };
  player.addEventListener("play", follow);
  for (const name of ["seeked", "pause"]) player.addEventListener(name, () => (draw(), announce()));

  document.addEventListener("click", (event) => {
    const mark = event.target.closest("[data-start]");
    const box = track.getBoundingClientRect();
    if (mark) seek(Number(mark.dataset.start));
    else if (track.contains(event.target)) seek(((event.clientX - box.left) / box.width) * duration);
  });

  const keys = {
    " ": () => (player.paused ? player.play().catch(() => {}) : player.pause()),
    arrowleft: () => seek(player.currentTime - STEP),
    arrowright: () => seek(player.currentTime + STEP),
    home: () => seek(0),
    end: () => seek(duration),
    n: () => seek(events.find((start) => start > player.currentTime + 0.01)),
    p: () => seek(events.findLast((start) => start < player.currentTime - (player.paused ? 0.01 : 0.5))),
  };
  track.addEventListener("keydown", (event) => {
    const act = keys[event.key.toLowerCase()];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
}
