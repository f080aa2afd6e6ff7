// Records one sentence at a time. A take stays in the browser until Python has written it.

const FREE = ""; // the name of every sentence that has no prompt
const LONGEST_TAKE_MS = 5 * 60_000; // a forgotten microphone stops, well within Jupyter's message size
const IF_NO_ANSWER = "If a cell is running, wait for it. If the kernel was restarted, run the notebook down to this cell.";

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (label, onclick, ariaLabel = null) =>
  make("button", { onclick, ariaLabel, style: "font: inherit; margin: 2px 6px 2px 0; padding: 4px 12px" }, label);

// The takes that are not on disk yet. IndexedDB keeps a copy, which outlasts a reload.
class Outbox extends EventTarget {
  takes = new Map();
  database = new Promise((resolve, reject) => {
    const opening = indexedDB.open("vclab-takes");
    opening.onupgradeneeded = () => opening.result.createObjectStore("takes", { keyPath: "id" });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });

  constructor() {
    super();
    this.stored((store) => store.getAll()).then((takes) => {
      for (const take of takes ?? []) this.takes.set(take.id, { ...take, isLive: false, isStored: true });
      this.changed();
    });
    addEventListener("beforeunload", (event) => {
      if ([...this.takes.values()].some((take) => !take.isStored)) event.preventDefault();
    });
  }

  // Gives null where the browser stores nothing.
  stored(act) {
    return this.database.then((database) => new Promise((resolve, reject) => {
      const transaction = database.transaction("takes", "readwrite");
      const request = act(transaction.objectStore("takes"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    })).catch(() => null);
  }

  async put(take) {
    this.takes.set(take.id, take);
    take.isStored = (await this.stored((store) => store.put(take))) !== null;
    this.changed();
  }

  async remove(take) {
    this.takes.delete(take.id);
    await this.stored((store) => store.delete(take.id));
    this.changed();
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }
}

// Running the cell again loads this file again. The outbox must be the same one.
const outbox = (globalThis.vclabOutbox ??= new Outbox());

// Starts a take, and returns the function that ends it. The microphone is off by `onEnd`.
async function record(label, onEnd) {
  if (!navigator.mediaDevices) throw new Error("browsers allow it only on localhost or over HTTPS");
  // The browser's own clean-up would change the voice that we want to learn.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128_000 });
  const take = { ...label, id: `${Date.now()} ${crypto.randomUUID()}`, whole: false, isLive: true, sound: new Blob() };
  const stop = (whole) => {
    take.whole ||= whole;
    if (recorder.state !== "inactive") recorder.stop();
  };
  const limit = setTimeout(stop, LONGEST_TAKE_MS, false);
  recorder.ondataavailable = ({ data }) => {
    take.sound = new Blob([take.sound, data], { type: data.type });
    outbox.put(take);
  };
  recorder.onstop = () => { // also when the microphone is unplugged
    clearTimeout(limit);
    for (const track of stream.getTracks()) track.stop();
    take.isLive = false;
    outbox.put(take);
    onEnd(take);
  };
  recorder.start(500);
  return stop;
}

// Python's answer. It never comes if the kernel is gone.
function ask(model, request, buffers = []) {
  return new Promise((resolve) => {
    const id = Math.random().toString(36);
    const onReply = (reply) => {
      if (reply.id !== id) return;
      model.off("msg:custom", onReply);
      resolve(reply);
    };
    model.on("msg:custom", onReply);
    try {
      model.send({ ...request, id }, undefined, buffers);
    } catch {
      // That is one more way for a kernel to be gone, and the page has said what to do.
    }
  });
}

function render({ model, el }) {
  el.innerHTML = `<p><select aria-label="Sentence" style="font: inherit; max-width: 100%"></select></p>
    <p class="prompt" style="font-size: 1.5em; line-height: 1.3"></p><p class="controls"></p>
    <p role="status"></p><div class="unsaved" aria-live="polite"></div>
    <div class="players"></div><div class="takes"></div>`;
  el.style.overflowWrap = "anywhere";
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for itself
  const [list, prompt, controls, status, unsaved, players, takes] =
    ["select", ".prompt", ".controls", "[role=status]", ".unsaved", ".players", ".takes"].map((s) => el.querySelector(s));
  const prompts = new Map([...model.get("prompts"), [FREE, "Say anything you like."]]);
  const [main, redo] = [button("", () => (stop ? stop(true) : start(list.value))), button("", () => start(last.name))];
  const sent = new Map(); // take → why Python refused it, or null while it has not
  let [stop, last, isStarting, isClosed] = [null, null, false, false];
  controls.append(main, redo);

  const filesOf = (name) => model.get("files")[name];
  const isInUse = (file) => !file.includes("/");
  const waiting = () => [...outbox.takes.values()].filter((take) =>
    take.owner === model.get("owner") && prompts.has(take.name) && !take.isLive);
  const isDone = (name) =>
    filesOf(name).some(isInUse) || waiting().some((take) => take.name === name && !sent.get(take));
  const titleOf = (name) => name || "a free sentence";
  const say = (text) => !stop && (status.textContent = text);

  // The first sentence after `name` that has no take. With none left, the list stays where it is.
  function nextAfter(name) {
    const names = [...prompts.keys()].filter((one) => one !== FREE);
    const index = names.indexOf(name) + 1;
    return [...names.slice(index), ...names.slice(0, index)].find((one) => one !== name && !isDone(one));
  }

  // Drawing never chooses a sentence, so nothing that Python sends can change the prompt.
  function draw() {
    const name = list.value;
    for (const option of list.options) {
      option.text = option.value ? option.value + (isDone(option.value) ? " ✓" : "") : "A free sentence";
    }
    prompt.textContent = prompts.get(name);
    list.disabled = isStarting || Boolean(stop);
    main.textContent = stop ? "Stop" : name && isDone(name) ? "Record again" : "Record";
    redo.textContent = `Redo that one (${last?.name})`;
    redo.hidden = list.disabled || !last?.name;
    fill(unsaved, waiting().map((take) => [take.id, take.isStored, sent.get(take)]), () => waiting().map(unsavedRow));
    fill(takes, [name, filesOf(name)], () => filesOf(name).map((file) => takeRow(name, file)));
    for (const one of takes.querySelectorAll("button")) one.disabled = list.disabled;
  }

  // Rows are made again only when they differ, so that the keyboard keeps its place.
  function fill(box, state, rows) {
    if (box.drawnFor === JSON.stringify(state)) return;
    box.drawnFor = JSON.stringify(state);
    const hadFocus = box.contains(document.activeElement);
    box.replaceChildren(...rows());
    if (hadFocus) main.focus();
  }

  function takeRow(name, file) {
    const action = (label, action) => button(label, () => request(action, name, file), `${label}: ${file}`);
    return make("div", {}, action("Play", "play"), model.get("converts") ? action("Convert", "convert") : "",
      name && !isInUse(file) ? action("Use this one", "use") : "", isInUse(file) ? `${file} (in use)` : file);
  }

  function unsavedRow(take) {
    const href = URL.createObjectURL(take.sound);
    const download = `${take.name || "free"}.${take.sound.type.match(/ogg|mp4/)?.[0] ?? "webm"}`;
    const place = take.isStored ? "It is safe in this browser." : "Download it before you leave this page.";
    const refusal = sent.get(take);
    return make("div", { style: "border-left: 3px solid #E69F00; padding-left: 8px; margin: 8px 0" },
      make("p", {}, refusal ? `Not saved: ${titleOf(take.name)}. ${refusal}` : `Saving ${titleOf(take.name)}… ${place} ${IF_NO_ANSWER}`),
      make("audio", { src: href, controls: true, ariaLabel: "Unsaved take", style: "max-width: 100%; height: 36px" }),
      make("p", {}, button("Send again", () => send(take)), refusal ? button("Discard", () => outbox.remove(take)) : "",
        make("a", { href, download, style: "text-decoration: underline" }, "Download")));
  }

  async function start(name) {
    if (isStarting) return;
    [list.value, isStarting] = [name, true];
    for (const audio of document.querySelectorAll("audio")) audio.pause();
    main.focus();
    draw();
    try {
      stop = await record({ owner: model.get("owner"), name }, onEnd);
      status.textContent = "Recording. Leave a moment of quiet before and after.";
      if (isClosed) stop(false); // while the browser was asking for permission
    } catch (error) {
      say(`No microphone (${error.message}). Allow it in the browser, or record with a phone.`);
    }
    isStarting = false;
    draw();
  }

  function onEnd(take) {
    [stop, last] = [null, take];
    say(take.whole ? "" : "The recording stopped by itself. Check the microphone. What it heard is kept.");
    if (take.whole && take.name) list.value = nextAfter(take.name) ?? take.name;
    send(take);
  }

  async function send(take) {
    sent.set(take, null);
    draw();
    const { name, whole } = take;
    const reply = await ask(model, { action: "save", name, whole }, [await take.sound.arrayBuffer()]);
    if (reply.error) {
      sent.set(take, reply.error);
      return draw();
    }
    say(reply.text);
    await outbox.remove(take);
    if (take === last && model.get("converts") && !isClosed) request("convert", name, reply.file);
  }

  async function request(action, name, file) {
    const before = status.textContent;
    say(`Working… ${IF_NO_ANSWER}`);
    const reply = await ask(model, { action, name, file });
    say(reply.error ?? reply.text ?? (before.startsWith("Saved") ? before : ""));
    if (!reply.players) return;
    players.innerHTML = reply.players;
    if (stop || isStarting || isClosed) return; // the microphone would hear it
    [...players.querySelectorAll("audio")].at(-1).play().catch(() => {}); // a browser may want a press
  }

  // Sends what an earlier kernel or an earlier run of the cell left behind.
  function catchUp() {
    for (const take of waiting()) if (!sent.has(take)) send(take);
    draw();
  }

  list.append(...[...prompts.keys()].map((name) => new Option("", name)));
  list.value = nextAfter(FREE) ?? FREE;
  list.hidden = prompts.size === 1;
  list.onchange = () => {
    ask(model, { action: "list" }); // files may have come from a phone
    draw();
  };
  model.on("change:files", draw);
  outbox.addEventListener("change", catchUp);
  catchUp();
  return () => {
    isClosed = true;
    outbox.removeEventListener("change", catchUp);
    stop?.(false);
  };
}

export default { render };
