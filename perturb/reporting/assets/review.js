const CANNOT_TELL = "unanswerable";
// A press that comes sooner than this after the picture was meant for the row before.
const GLANCE_MS = 500;
const form = byId("task");
const reasons = [...form.elements.reason];
let who = null;
// The reviewer's rows, each as { row, verdict, draft }. The last has no verdict, and no row at the sample's end.
let trail = [];
let at = 0;
let row = null;
let chosen = null;
let glanced = false;
// The fields as they stood when the row appeared.
let opening = null;
// During a save: the latest verdict entered, and the fields as they stood then.
let saving = null;

async function send(path, fields = {}) {
  let response;
  try {
    response = await fetch(`review/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...who, ...fields }),
    });
  } catch {
    throw new Error("The server did not answer. Nothing was saved: try again once it is running.");
  }
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const cause = Array.isArray(detail) ? `${detail[0].loc.at(-1)}: ${detail[0].msg}.` : detail;
  throw new Error(`Not saved. ${cause ?? `The server said ${response.status}.`}`);
}

function complain(message) {
  byId("problem").textContent = message ?? "";
  byId("problem").hidden = !message;
}

// What the reviewer has put in for this row, saved or not.
function fields() {
  const flagging = !byId("flag").hidden;
  return { answer: byId("answer").value, chosen, flagging, invalid_reason: form.elements.reason.value, note: byId("note").value };
}

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function takeProgress({ answered, left, row: next }) {
  Object.assign(byId("progress"), { value: answered, max: answered + left || 1, hidden: false });
  byId("count").textContent = `${answered} answered, ${left} left · ${who.reviewer}`;
  const last = trail.at(-1);
  if (last && !last.verdict) trail.pop();
  trail.push({ row: next, draft: last?.row?.task === next?.task ? last?.draft : null });
}

function savedText({ answer, invalid_reason }) {
  const said = answer === CANNOT_TELL ? "cannot tell" : answer && `“${answer}”`;
  const saved = [said, invalid_reason && "flagged"].filter(Boolean).join(", ");
  return `${at + 1} of ${trail.length - 1}: saved as ${saved}. Save to change it.`;
}

function showState() {
  const { verdict } = trail[at];
  byId("status").textContent = saving ? "Saving…" : verdict ? savedText(verdict) : "";
  // Unlike a disabled button, this one does not take the focus away when pressed.
  byId("unsure").setAttribute("aria-disabled", !glanced);
  byId("back").disabled = byId("back-from-end").hidden = at === 0 && !saving;
  byId("forward").hidden = byId("resume").hidden = !verdict;
  byId("forward").disabled = byId("resume").disabled = saving !== null;
}

function showPicture() {
  // A new element, so that the last picture never stands beside this question while the next one loads.
  const picture = element("img", { id: "picture", alt: byId("picture").alt, src: `review/pictures/${row.task}` });
  function allowAnswers() {
    if (!picture.isConnected) return;
    glanced = true;
    showState();
  }
  picture.onload = () => setTimeout(allowAnswers, GLANCE_MS);
  picture.onerror = () => picture.isConnected && complain("The picture did not load. Reload the page.");
  byId("picture").replaceWith(picture);
}

function show(position) {
  at = position;
  row = trail[at].row;
  glanced = false;
  byId("welcome").hidden = true;
  byId("finished").hidden = row !== null;
  form.hidden = row === null;
  showState();
  if (row === null) return;
  showPicture();
  byId("question").textContent = row.question;
  const lines = [row.caption, ...(row.history ?? []).map((turn) => `${turn.question} — ${turn.answer}`)];
  byId("context").replaceChildren(...lines.filter(Boolean).map((line) => element("p", {}, line)));
  const earlier = trail[at].draft ?? trail[at].verdict ?? {};
  byId("answer").value = earlier.answer ?? "";
  byId("answer").placeholder = row.options?.length ? "Type to narrow, ↑ ↓ to choose" : "Your answer";
  listOptions();
  if (earlier.chosen) {
    chosen = earlier.chosen;
    listOptions(0);
  }
  setFlagging(Boolean(earlier.flagging || earlier.invalid_reason));
  form.elements.reason.value = earlier.invalid_reason ?? "";
  byId("note").value = earlier.note ?? "";
  byId("answer").focus();
  byId("answer").select();
  opening = fields();
}

// Without a `step` from the chosen option, the typed words choose.
function listOptions(step = null) {
  const typed = byId("answer").value.trim().toLowerCase();
  const matches = (row.options ?? []).filter((option) => option.toLowerCase().includes(typed));
  const exact = matches.find((option) => option.toLowerCase() === typed);
  const moved = Math.min(Math.max(matches.indexOf(chosen) + step, 0), matches.length - 1);
  chosen = (step !== null ? matches[moved] : typed ? (exact ?? matches[0]) : null) ?? null;
  const items = matches.map((option) => {
    const item = element("li", { role: "option", "aria-selected": option === chosen }, option);
    item.onclick = () => {
      byId("answer").value = option;
      listOptions();
      byId("answer").focus();
    };
    return item;
  });
  byId("options").replaceChildren(...items);
  byId("options").hidden = !row.options?.length;
  items[matches.indexOf(chosen)]?.scrollIntoView({ block: "nearest" });
}

function setFlagging(open) {
  byId("flag").hidden = !open;
  byId("toggle-flag").setAttribute("aria-expanded", open);
  for (const reason of reasons) reason.checked = false;
  byId("note").value = "";
  (open ? reasons[0] : byId("answer")).focus();
}

async function save(answer) {
  const invalid_reason = form.elements.reason.value || null;
  if (!byId("flag").hidden && !invalid_reason) return complain("Choose a reason, or press Esc to drop the flag.");
  if (!answer && !invalid_reason) return complain(row.options?.length ? "Choose one of the options." : null);
  complain(null);
  const underWay = saving !== null;
  saving = { verdict: { answer, invalid_reason, note: byId("note").value }, fields: fields() };
  if (underWay) return;
  showState();
  try {
    // One request at a time, so that a correction cannot be overtaken by what it corrects.
    let sent;
    do {
      sent = saving.verdict;
      const progress = await send("answer", { task: row.task, ...sent });
      trail[at] = { row, verdict: sent };
      takeProgress(progress);
    } while (!same(sent, saving.verdict));
    const finished = !saving.stay && same(saving.fields, fields());
    saving = null;
    if (finished) show(at + 1);
  } catch (error) {
    saving = null;
    complain(error.message);
  }
  showState();
}

function cannotTell() {
  if (glanced) save(CANNOT_TELL);
}

function goTo(position) {
  if (saving || position === at || !trail[position]) return;
  if (row) trail[at].draft = fields();
  complain(null);
  show(position);
}

function goBack() {
  if (!saving) return goTo(at - 1);
  // The answer on its way is the one that the reviewer wants back.
  saving.stay = true;
  byId("answer").focus();
  byId("answer").select();
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (!glanced && same(opening, fields())) return;
  const typed = byId("answer").value.trim();
  save(row.options?.length ? (chosen ?? (typed === CANNOT_TELL ? typed : null)) : typed);
};
byId("answer").oninput = () => listOptions();
byId("unsure").onclick = cannotTell;
byId("toggle-flag").onclick = () => setFlagging(byId("flag").hidden);
byId("back").onclick = byId("back-from-end").onclick = goBack;
byId("forward").onclick = () => goTo(at + 1);
byId("resume").onclick = () => goTo(trail.length - 1);

// The second half of a double click lands on whatever the first half brought up, so it does nothing there.
let rowAtFirstClick = null;
function dropStrayClick(event) {
  if (event.type === "mousedown" && event.detail === 1) rowAtFirstClick = row;
  if (event.detail < 2 || rowAtFirstClick === row || event.target.closest("#back, #forward")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["mousedown", "click"]) document.addEventListener(type, dropStrayClick, true);
// The focus stays in the answer, or the next Enter would press this button again.
byId("unsure").onmousedown = byId("save").onmousedown = (event) => event.preventDefault();

document.onkeydown = (event) => {
  if (!trail.length || event.isComposing || event.ctrlKey || event.metaKey) return;
  const inAnswer = event.target === byId("answer");
  const reason = reasons.includes(event.target) && reasons[Number(event.key) - 1];
  if (event.key === "PageUp") {
    goBack();
  } else if (event.key === "PageDown") {
    goTo(at + 1);
  } else if (row === null) {
    return;
  } else if (event.key === "Escape") {
    setFlagging(byId("flag").hidden);
  } else if (event.key === "?" && inAnswer && !event.target.value) {
    if (!event.repeat) cannotTell();
  } else if (event.key === "Enter" && event.repeat) {
    // A held key would save one row after another.
  } else if (reason) {
    reason.checked = true;
    byId("note").focus();
  } else if (inAnswer && row.options?.length && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    listOptions(event.key === "ArrowDown" ? 1 : -1);
  } else {
    return;
  }
  event.preventDefault();
};

function setUpWelcome() {
  const welcome = byId("welcome");
  const kinds = welcome.elements.kind;
  let remembered = {};
  try {
    remembered = { name: localStorage.getItem("reviewer"), kind: localStorage.getItem("reviewer_kind") };
  } catch {
    // A browser that blocks storage only asks again.
  }
  byId("reviewer").value = remembered.name ?? "";
  kinds.value = remembered.kind ?? "";
  // Someone else must say for themselves, or a person's answers could pass for a model's.
  let kindIsRemembered = true;
  welcome.oninput = (event) => {
    if (event.target.name === "kind") kindIsRemembered = false;
    if (!kindIsRemembered) return;
    const sameName = byId("reviewer").value.trim() === remembered.name;
    for (const kind of kinds) kind.checked = sameName && kind.value === remembered.kind;
  };
  welcome.onsubmit = async (event) => {
    event.preventDefault();
    who = { reviewer: byId("reviewer").value.trim(), reviewer_kind: kinds.value };
    try {
      for (const [key, value] of Object.entries(who)) localStorage.setItem(key, value);
    } catch {
      // As above.
    }
    complain(null);
    Object.assign(byId("start"), { disabled: true, textContent: "Starting…" });
    try {
      const [answered, progress] = await Promise.all([send("answered"), send("next")]);
      trail = answered;
      takeProgress(progress);
      show(trail.length - 1);
    } catch (error) {
      complain(error.message);
    }
    Object.assign(byId("start"), { disabled: false, textContent: "Start" });
  };
}

setUpWelcome();
