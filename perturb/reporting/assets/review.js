const CANNOT_TELL = "unanswerable";
const form = byId("task");
const reasons = [...form.elements.reason];
let who = null;
let row = null;
let chosen = null;
let busy = false;
// What was saved in this sitting, so that a slip can be put right.
const saved = [];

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
  throw new Error(`Not saved. ${typeof detail === "string" ? detail : `The server said ${response.status}.`}`);
}

function complain(message) {
  byId("problem").textContent = message ?? "";
  byId("problem").hidden = !message;
}

async function attempt(action) {
  if (busy) return;
  busy = true;
  complain(null);
  try {
    await action();
  } catch (error) {
    complain(error.message);
  } finally {
    busy = false;
  }
}

function advance({ answered, left, row: next }) {
  Object.assign(byId("progress"), { value: answered, max: answered + left || 1, hidden: false });
  byId("count").textContent = `${answered} answered, ${left} left · ${who.reviewer}`;
  show(next);
}

function show(next, earlier = {}) {
  row = next;
  byId("welcome").hidden = true;
  byId("finished").hidden = row !== null;
  form.hidden = row === null;
  byId("back").disabled = byId("back-from-end").hidden = saved.length === 0;
  if (row === null) return;
  // A new element, so that the last picture never stands beside this question while the next one loads.
  const picture = element("img", { id: "picture", alt: byId("picture").alt, src: `review/pictures/${row.task}` });
  picture.onerror = () => complain("The picture did not load. Reload the page.");
  byId("picture").replaceWith(picture);
  byId("question").textContent = row.question;
  const lines = [row.caption, ...(row.history ?? []).map((turn) => `${turn.question} — ${turn.answer}`)];
  byId("context").replaceChildren(...lines.filter(Boolean).map((line) => element("p", {}, line)));
  byId("answer").value = earlier.answer ?? "";
  byId("answer").placeholder = row.options?.length ? "Type to narrow, ↑ ↓ to choose" : "Your answer";
  listOptions();
  setFlagging(Boolean(earlier.invalid_reason));
  form.elements.reason.value = earlier.invalid_reason ?? "";
  byId("note").value = earlier.note ?? "";
  byId("answer").focus();
  byId("answer").select();
}

function listOptions(step = 0) {
  const typed = byId("answer").value.trim().toLowerCase();
  const matches = (row.options ?? []).filter((option) => option.toLowerCase().includes(typed));
  const exact = matches.find((option) => option.toLowerCase() === typed);
  const moved = Math.min(Math.max(matches.indexOf(chosen) + step, 0), matches.length - 1);
  chosen = (step ? matches[moved] : typed ? (exact ?? matches[0]) : null) ?? null;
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

function save(answer) {
  attempt(async () => {
    const invalid_reason = form.elements.reason.value || null;
    if (!byId("flag").hidden && !invalid_reason) throw new Error("Choose a reason, or press Esc to drop the flag.");
    if (!answer && !invalid_reason) {
      if (row.options?.length) throw new Error("Choose one of the options.");
      return;
    }
    const verdict = { task: row.task, answer, invalid_reason, note: byId("note").value };
    const state = await send("answer", verdict);
    saved.push([row, verdict]);
    advance(state);
  });
}

function goBack() {
  if (saved.length && !busy) show(...saved.pop());
}

form.onsubmit = (event) => {
  event.preventDefault();
  save(row.options?.length ? chosen : byId("answer").value.trim());
};
byId("answer").oninput = () => listOptions();
byId("unsure").onclick = () => save(CANNOT_TELL);
byId("toggle-flag").onclick = () => setFlagging(byId("flag").hidden);
byId("back").onclick = byId("back-from-end").onclick = goBack;

document.onkeydown = (event) => {
  if (who === null || event.isComposing || event.ctrlKey || event.metaKey) return;
  const inAnswer = event.target === byId("answer");
  const reason = reasons.includes(event.target) && reasons[Number(event.key) - 1];
  if (event.key === "PageUp") {
    goBack();
  } else if (row === null) {
    return;
  } else if (event.key === "Escape") {
    setFlagging(byId("flag").hidden);
  } else if (event.key === "?" && inAnswer && !event.target.value) {
    if (!event.repeat) save(CANNOT_TELL);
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

byId("reviewer").value = localStorage.getItem("reviewer") ?? "";
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  attempt(async () => {
    who = { reviewer: byId("reviewer").value.trim(), reviewer_kind: event.target.elements.kind.value };
    localStorage.setItem("reviewer", who.reviewer);
    advance(await send("next"));
  });
};
