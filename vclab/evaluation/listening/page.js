// The listener's side of a test. The exported page and the notebook widget both run this file.

const SCALE = ["1 bad", "2 poor", "3 fair", "4 good", "5 excellent"];
const PATIENCE_MS = 2000; // before an answer that is not confirmed counts as not saved

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children); // strings go in as text, never as markup
  return element;
}

const paragraph = (...children) => make("p", {}, ...children);
const button = (label, onclick) =>
  make("button", { onclick, style: "font: inherit; margin: 0 6px 6px 0; padding: 8px 12px; max-width: 100%" }, label);
const folded = (name) => name.toUpperCase().toLowerCase();
const sameTrial = (one, other) => one.clip === other.clip && one.question === other.question;
const updated = (answers, changes) =>
  [...answers.filter((old) => !changes.some((one) => sameTrial(one, old))), ...changes];

// One question at a time, with the clips in an order that depends on the listener's name.
function trialsFor(test, listener) {
  let state = 2166136261;
  for (const letter of listener + test.id) state = Math.imul(state ^ letter.codePointAt(0), 16777619);
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const shuffled = (items) =>
    items.map((item) => [random(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
  return shuffled(Object.keys(test.questions)).flatMap((question) =>
    shuffled(test.clips).map(({ name, sentence, sound }) => ({ question, clip: name, sentence, sound })),
  );
}

// "by " keeps a name such as =1+1 or 007 plain text in a spreadsheet.
function toCsv(listener, answers) {
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  const rows = answers.map((one) => [`by ${listener}`, one.clip, one.question, one.score]);
  return "\ufeff" + [["listener", "clip", "question", "score"], ...rows]
    .map((row) => row.map(quoted).join(",") + "\r\n").join("");
}

// One listener's answers. The page goes by these, so a store that fails loses none of them.
class Run {
  constructor(store, listener, answers) {
    Object.assign(this, { store, listener, answers, unsaved: [], problem: "", onchange: () => {} });
  }

  scoreOf(trial) {
    return this.answers.find((one) => sameTrial(one, trial))?.score;
  }

  async add(answer) {
    this.answers = updated(this.answers, [answer]);
    const sent = (this.unsaved = updated(this.unsaved, [answer]));
    const report = (problem) => {
      this.problem = problem;
      this.onchange();
    };
    const timer = setTimeout(report, PATIENCE_MS, "the kernel is busy, or out of reach");
    try {
      await this.store.save(this.listener, sent);
      this.unsaved = this.unsaved.filter((one) => !sent.includes(one));
      if (!this.unsaved.length) report("");
    } catch (error) {
      report(error.message);
    }
    clearTimeout(timer);
  }
}

function giveTest(root, test, store) {
  const total = test.clips.length * Object.keys(test.questions).length;
  const [screen, warning] = [make("div", {}), make("p", { role: "alert", style: "font-weight: bold" })];
  const runs = new Map(); // by folded name
  root.replaceChildren(screen, warning);
  root.style.overflowWrap = "anywhere";
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take the keys for itself
  root.addEventListener("play", ({ target }) => {
    for (const audio of root.querySelectorAll("audio")) if (audio !== target) audio.pause();
  }, true);
  addEventListener("beforeunload", (event) => {
    if (root.isConnected && [...runs.values()].some((run) => run.unsaved.length)) event.preventDefault();
  });

  function show(focus, ...children) {
    screen.replaceChildren(...children);
    screen.onkeydown = null;
    focus?.focus();
  }

  function greet() {
    for (const [listener, answers] of store.runs()) {
      const isAhead = runs.get(folded(listener))?.unsaved.length;
      if (!isAhead) runs.set(folded(listener), new Run(store, listener, answers));
    }
    const name = make("input", { type: "text", maxLength: 60, style: "font: inherit; max-width: 90%" });
    const hint = make("p", { role: "status" });
    const start = () => {
      const listener = name.value.normalize("NFKC").trim().replace(/\s+/g, " ");
      if (!listener) {
        hint.textContent = "Type a name first. A made-up one will do.";
        return name.focus();
      }
      const known = runs.get(folded(listener));
      if (known?.answers.length) {
        hint.textContent = "That name has answers here. If they are not yours, choose another.";
        offers.replaceChildren(offer(known));
        return offers.firstChild.focus();
      }
      runs.set(folded(listener), new Run(store, listener, []));
      take(runs.get(folded(listener)));
    };
    const offer = (run) => button(`Go on as ${run.listener} (${run.answers.length} of ${total} done)`, () => take(run));
    const unfinished = [...runs.values()].filter((run) => run.answers.length && run.answers.length < total);
    const offers = paragraph(...unfinished.map(offer));
    name.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or it would also press whatever gets the focus next
      start();
    };
    show(screen.hasChildNodes() ? name : null,
      paragraph(`There are ${total} trials. Use headphones, and keep the volume the same throughout. `,
        "You can take a break, and go on later."),
      paragraph(make("label", {}, "A name that nobody else in the class uses: ", name), " ", button("Start", start)),
      hint, offers,
    );
  }

  function take(run) {
    const trials = trialsFor(test, run.listener);
    const fileName = `answers-${run.listener.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`;
    const download = () => make("a", {
      href: "data:text/csv;charset=utf-8," + encodeURIComponent(toCsv(run.listener, run.answers)),
      download: fileName,
      style: "text-decoration: underline",
    }, "Download your answers");
    const back = (index) => (index ? button("Back", () => ask(index - 1)) : "");
    run.onchange = () => {
      warning.textContent = run.problem &&
        `Saving failed (${run.problem}). This page still holds every answer: download them before you leave.`;
    };
    run.onchange();

    function goOn(lastQuestion) {
      const index = trials.findIndex((trial) => !run.scoreOf(trial));
      if (index < 0) return finish();
      const { question } = trials[index];
      if (!lastQuestion || question === lastQuestion) return ask(index);
      const ready = button("Continue", () => ask(index));
      ready.ariaDescription = `The question changes now. ${test.questions[question]}`;
      show(ready, paragraph("The question changes now. From here on it is:"),
        paragraph(make("strong", {}, test.questions[question])), paragraph(ready, back(index), " ", download()));
    }

    function ask(index) {
      const trial = trials[index];
      const player = (label, src) => make("audio", { src, controls: true, ariaLabel: label, style: "max-width: 100%" });
      const [reference, sample] = [player("Reference", test.references[trial.sentence]), player("Sample", trial.sound)];
      const scores = SCALE.map((label, step) => button(label, () => {
        run.add({ clip: trial.clip, question: trial.question, score: step + 1 });
        goOn(trial.question);
      }));
      const given = run.scoreOf(trial);
      const hint = make("p", { role: "status" },
        given ? `You gave “${SCALE[given - 1]}”. Choose again.` : "Play the sample first. Then you can score it.");
      for (const score of scores) score.disabled = !given;
      sample.onplay = () => {
        for (const score of scores) score.disabled = false;
        if (!given) hint.textContent = "Choose a score, or press a key from 1 to 5.";
      };
      // The focus starts here, so that a screen reader says the question and the keys work at once.
      const heading = make("p", { tabIndex: -1, style: "outline: none" },
        make("span", {}, `${run.listener}: ${index + 1} of ${total}`), make("br"),
        make("strong", {}, test.questions[trial.question]));
      show(heading, heading,
        paragraph("Reference (key R)", make("br"), reference), paragraph("Sample (key S)", make("br"), sample),
        hint, make("div", {}, ...scores), paragraph(back(index), " ", download()));
      screen.onkeydown = ({ key, repeat, ctrlKey, metaKey, altKey }) => {
        if (repeat || ctrlKey || metaKey || altKey) return;
        const audio = { r: reference, s: sample }[key.toLowerCase()];
        if (audio) Object.assign(audio, { currentTime: 0 }).play().catch(() => {}); // cut off by the next
        else scores[key - 1]?.click();
      };
    }

    function finish() {
      const link = download();
      show(link, paragraph(`Thank you, ${run.listener}. That was the last one.`),
        paragraph(make("strong", {}, store.lastStep(fileName))), paragraph(link),
        paragraph(back(total), button("Another listener", greet)));
    }
    goOn();
  }
  greet();
}

function browserStore(testId) {
  const prefix = `vclab ${testId} `;
  const load = (listener) => JSON.parse(localStorage.getItem(prefix + listener)) ?? [];
  return {
    runs() {
      try {
        const places = Object.keys(localStorage).filter((place) => place.startsWith(prefix));
        return places.map((place) => place.slice(prefix.length)).map((listener) => [listener, load(listener)]);
      } catch {
        return []; // storage is switched off; the first answer will say so
      }
    },
    save: (listener, answers) => localStorage.setItem(prefix + listener, JSON.stringify(updated(load(listener), answers))),
    lastStep: (fileName) => `One step is left: download your answers, and hand in the file ${fileName}. Nothing is sent for you.`,
  };
}

// In a notebook, Python keeps the answers in files.
function kernelStore(model) {
  return {
    runs: () => model.get("runs"),
    save: (listener, answers) => new Promise((resolve, reject) => {
      const id = Math.random().toString(36);
      const onReply = (reply) => {
        if (reply.id !== id) return;
        model.off("msg:custom", onReply);
        reply.error ? reject(new Error(reply.error)) : resolve();
      };
      model.on("msg:custom", onReply);
      try {
        model.send({ id, listener, answers });
      } catch {
        reject(new Error("the kernel was restarted"));
      }
    }),
    lastStep: () => `Your answers go to the folder “${model.get("folder_name")}”. If you are to hand them in, download them.`,
  };
}

export default { render: ({ model, el }) => giveTest(el, model.get("test"), kernelStore(model)) };
