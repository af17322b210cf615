// The desk. A key shows the next item at once; the answer waits in the outbox until the server has it.

import { announce, find, onKey, press, showKeys } from "./desk/keys.js";
import { connect } from "./desk/link.js";
import { Marker } from "./desk/marking.js";
import { Outbox } from "./desk/outbox.js";
import { cue, isNativeKey, playerKey, release } from "./desk/player.js";
import { answered, describe, showProgress, showRevised, showTrouble } from "./desk/status.js";

const RECOUNT_MS = 60000;
const FEW = 20;
const REMEMBERED = 100;

const owner = find("#desk").dataset.owner;
const outbox = new Outbox(owner);
const forms = new Map();
// The elements of the card on show and of the next, whose recording loads meanwhile.
const built = new Map();
// Cards that are done, then those to do. A card's `given` holds [answer, spans] by question.
let cards = [];
// `back` is how many cards behind the first undone one the rater is looking.
const view = { back: 0, question: 0, card: null, form: null };
const server = { loaded: false, left: 0, countedAt: 0, open: [], waiting: "", notice: "", trouble: null };
let doneHere = 0;
let last = "";

const front = () => cards.filter((card) => card.done).length;
const current = () => cards[front() - view.back];
const groups = () => [...document.querySelectorAll(".question")];
const asked = () => groups()[view.question].dataset.question;
const replied = (turn) => Boolean(outbox.get(turn)?.given?.length || outbox.get(turn)?.skip);

const marker = new Marker(find("#item"), (spans) => {
  const card = current();
  if (card.kind !== "text") return;
  if (card.sent && card.practice) return render();
  card.given[asked()] = [card.given[asked()]?.[0], spans];
  if (card.done) save(card);
  render();
});

function compose() {
  return {
    owner,
    replies: outbox.replies.slice(0, 100),
    have: cards.filter((card) => !card.done).map((card) => card.turn),
    forms: [...forms.keys()].slice(-100),
    count: server.left <= FEW || Date.now() - server.countedAt > RECOUNT_MS,
    recent: !server.loaded,
  };
}

function receive(sent, { received, trouble }) {
  server.trouble = trouble;
  if (received) {
    for (const [key, html] of Object.entries(received.forms)) forms.set(key, html);
    received.results.forEach((result, index) => settle(sent.replies[index], result));
    const known = (card) => cards.some(({ turn }) => turn === card.turn);
    cards.unshift(...(received.recent ?? []).map((card) => ({ ...card, done: true })));
    cards.push(...received.cards.filter((card) => !known(card)).map((card) => ({ ...card, given: {} })));
    // Another tab, or a colleague, may have taken a card over. The one being read is not snatched away.
    cards = cards.filter((card) => card.done || card === view.card || received.open.includes(card.turn));
    cards.splice(0, Math.max(0, front() - REMEMBERED));
    if ("left" in received) {
      server.left = received.left - received.open.filter(replied).length;
      server.countedAt = Date.now();
    }
    Object.assign(server, { loaded: true, open: received.open, waiting: received.waiting, notice: received.notice });
  }
  render();
  if (received && outbox.replies.length) sync();
}

function settle(reply, { refused, feedback }) {
  outbox.acknowledge(reply);
  const card = cards.find(({ turn }) => turn === reply.turn);
  if (card && feedback) card.feedback = feedback;
  // A failed round adds another to what is left.
  if (feedback) server.countedAt = 0;
  if (!refused) return;
  const text = card?.kind === "text" && new DOMParser().parseFromString(card.html, "text/html").body.textContent.trim();
  find("#refused").textContent = text ? `“${text.slice(0, 80)}”: ${refused}` : refused;
  find("#refused").hidden = false;
  last = "";
  // What the card holds is not what the server holds.
  cards = cards.filter((other) => other !== card);
  view.back = 0;
}

const sync = connect(compose, receive);

// Send a card's answers if it has them all. Returns whether it has.
function save(card) {
  const given = groups().map(({ dataset }) => {
    const [answer, spans = []] = card.given[dataset.question] ?? [];
    return { question: Number(dataset.question), guideline: Number(dataset.guideline), answer, spans };
  });
  if (given.some(({ answer }) => answer === undefined)) return false;
  send(card, { given, skip: false });
  return true;
}

function send(card, fields) {
  if (!card.sent && !card.done) {
    server.left -= 1;
    doneHere += 1;
  }
  card.sent = true;
  find("#refused").hidden = true;
  outbox.put(card.turn, fields);
  sync();
}

function advance(card) {
  card.done = true;
  view.back = Math.max(0, view.back - 1);
  if (card.practice) cards = cards.filter((other) => !other.done);
}

function answer(button) {
  const card = current();
  if (card.practice && card.sent) return;
  const group = button.closest(".question");
  view.question = groups().indexOf(group);
  card.given[asked()] = [Number(button.value), card.given[asked()]?.[1] ?? []];
  const complete = save(card);
  if (!complete) view.question = groups().findIndex(({ dataset }) => card.given[dataset.question]?.[0] === undefined);
  else if (card.done && view.question < groups().length - 1) view.question += 1;
  else if (!card.practice) advance(card);
  if (complete) last = groups().length > 1 ? "answered" : button.lastChild.textContent.trim();
}

function writeNote(kind) {
  const [dialog, card] = [find("#note"), current()];
  find("#note-title").textContent = find("#note-title").dataset[kind];
  find("#comment").value = card.notes?.[kind] ?? "";
  dialog.firstElementChild.onsubmit = ({ submitter }) => {
    const comment = find("#comment").value.trim();
    if (submitter.value !== "send" || !comment) return;
    card.notes = { ...card.notes, [kind]: comment };
    outbox.put(card.turn, { notes: card.notes });
    sync();
    render();
  };
  dialog.showModal();
}

const deeds = {
  back: () => (view.back += 1),
  forward: () => advance(current()),
  skip() {
    send(current(), { skip: true });
    last = "skipped";
    advance(current());
  },
  mark: () => marker.moveTo(marker.active ? -1 : 0),
  flag: () => writeNote("flag"),
  masking: () => writeNote("masking"),
  keys: showKeys,
};

function build(wanted) {
  for (const [card, holder] of built) {
    if (wanted.includes(card)) continue;
    release(holder);
    built.delete(card);
  }
  for (const card of wanted.filter((each) => each && !built.has(each))) {
    built.set(card, Object.assign(document.createElement("div"), { innerHTML: card.html }));
  }
}

function showCard(card) {
  find("#item").replaceChildren(built.get(card));
  find("#item").dataset.turn = card.turn;
  if (view.form !== card.form) {
    const [questions, guidelines] = new DOMParser().parseFromString(forms.get(card.form), "text/html").body.children;
    find("#questions").replaceChildren(questions);
    find("#guidelines").replaceChildren(guidelines);
  }
  Object.assign(view, { form: card.form, question: 0 });
  showRevised(owner);
  marker.moveTo(-1);
  announce(find("#item").textContent);
  cue();
}

function renderCard(card) {
  groups().forEach((group, index) => {
    group.classList.toggle("current", index === view.question);
    const chosen = card.given[group.dataset.question]?.[0];
    for (const button of group.querySelectorAll("button")) button.ariaPressed = Number(button.value) === chosen;
  });
  for (const panel of document.querySelectorAll(".guideline")) panel.hidden = panel.dataset.question !== asked();
  marker.show(card.given[asked()]?.[1] ?? []);
  find("#mode").textContent = describe(card, view.back, marker.active);
  find("#feedback").hidden = !card.feedback;
  find("#feedback p").textContent = card.feedback ?? "";
}

function render() {
  const card = current();
  build(card ? [card, cards[cards.indexOf(card) + 1]] : []);
  if (card && card !== view.card) showCard(card);
  view.card = card;
  if (card) renderCard(card);
  else delete find("#item").dataset.turn;
  if (!card) find("#revised").hidden = true;
  const finished = !card && server.loaded && !server.open.length && !outbox.replies.length;
  find("#card").hidden = find("#guidelines").hidden = !card;
  find("#finished").hidden = !finished;
  find("#waiting").hidden = Boolean(card) || (finished && !server.notice);
  find("#waiting").textContent = server.notice ?? server.waiting ?? "Waiting for the next item…";
  const tool = (name) => find(`.tools [data-do=${name}]`);
  tool("back").disabled = view.back >= front();
  tool("forward").hidden = !card?.done;
  tool("skip").disabled = !card || Boolean(card.practice || (card.done && answered(card)));
  for (const name of ["mark", "flag", "masking"]) tool(name).disabled = !card;
  if (card) for (const name of ["mark", "masking"]) tool(name).hidden = card.kind !== "text";
  const left = finished ? 0 : Math.max(server.left, cards.filter((each) => !each.done && !each.sent).length);
  showTrouble(server.trouble, outbox);
  if (server.loaded) showProgress(outbox.replies.length, last, doneHere, left);
}

find("#desk").addEventListener("click", (event) => {
  const button = event.target.closest("button:not([data-play])");
  // The second click of a double click would answer an item that nobody has read.
  if (!button || (event.detail > 1 && button.dataset.do !== "back")) return;
  if (button.name === "answer") answer(button);
  else deeds[button.dataset.do]();
  // After a click with the mouse, Space and Enter must not press the button again.
  if (event.detail) button.blur();
  render();
});

find("#comment").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  find("#note [value=send]").click();
});

onKey((key, event) => {
  if (isNativeKey(event)) return false;
  if (marker.key(key) || (current() && playerKey(key, event))) return true;
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (current()?.feedback && key === "Enter") find("#feedback button").click();
  else if (current() && step && groups().length > 1) {
    view.question = Math.min(groups().length - 1, Math.max(0, view.question + step));
    render();
  } else return press(key, event, current() && find(".question.current")) || press(key, event, find("#ways"));
  return true;
});

addEventListener("beforeunload", (event) => {
  if (outbox.replies.length && (!outbox.durable || (server.trouble && !server.trouble.signIn))) event.preventDefault();
});

render();
sync();
