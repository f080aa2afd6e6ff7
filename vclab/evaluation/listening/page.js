// The listener's side of a test. The exported page and the notebook widget both run this file.

const SCALE = ["1 bad", "2 poor", "3 fair", "4 good", "5 excellent"];

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children); // strings go in as text, never as markup
  return element;
}

// One question at a time, with the clips in an order that depends on the listener's name.
function trialsFor(test, listener) {
  let state = 2166136261;
  for (const letter of listener + test.id) state = Math.imul(state ^ letter.codePointAt(0), 16777619);
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const shuffled = (items) =>
    items.map((item) => [random(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
  return shuffled(Object.keys(test.questions)).flatMap((question) =>
    shuffled(test.clips).map((clip) => ({ question, clip })),
  );
}

// "by " keeps a name such as =1+1 or 007 plain text in a spreadsheet.
function toCsv(listener, answers) {
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  const rows = answers.map((one) => [`by ${listener}`, one.clip, one.question, one.score]);
  return "\ufeff" + [["listener", "clip", "question", "score"], ...rows]
    .map((row) => row.map(quoted).join(",") + "\r\n").join("");
}

function giveTest(root, test, store) {
  const button = (label, onclick) =>
    make("button", { onclick, style: "font: inherit; margin: 6px 6px 0 0; padding: 4px 12px" }, label);
  const player = (label, src) =>
    make("p", {}, label, make("br"), make("audio", { src, controls: true, ariaLabel: label }));

  function greet() {
    const name = make("input", { type: "text", maxLength: 60, style: "font: inherit" });
    const start = async () => {
      const listener = name.value.normalize("NFKC").trim().replace(/\s+/g, " ");
      if (!listener) return;
      try {
        ask(listener, await store.load(listener));
      } catch (error) {
        root.append(make("p", { role: "alert" }, error.message));
      }
    };
    name.onkeydown = (event) => event.key === "Enter" && start();
    root.replaceChildren(
      make("p", {}, "Use headphones, and keep the volume the same throughout. ",
        "Each answer is saved at once. To go on after a break, give the same name."),
      make("label", {}, "A name that nobody else in the class uses: ", name), " ", button("Start", start),
    );
  }

  function ask(listener, answers, problem = "") {
    const trials = trialsFor(test, listener);
    const trial = trials.find(({ question, clip }) =>
      !answers.some((one) => one.question === question && one.clip === clip.name));
    const download = make("a", {
      href: "data:text/csv;charset=utf-8," + encodeURIComponent(toCsv(listener, answers)),
      download: `answers-${listener.replace(/[^\p{L}\p{N}]+/gu, "-")}.csv`,
    }, "Download your answers");
    const footer = make("p", {}, problem, " ", download);
    if (!trial) {
      root.replaceChildren(make("p", {}, `Thank you, ${listener}. That was the last one.`), footer);
      return;
    }
    const scores = SCALE.map((label, index) => button(label, async () => {
      for (const score of scores) score.disabled = true;
      const answer = { clip: trial.clip.name, question: trial.question, score: index + 1 };
      try {
        ask(listener, await store.add(listener, answer));
      } catch (error) {
        ask(listener, [...answers, answer], `Saving failed (${error.message}). Download before you leave.`);
      }
    }));
    const sample = player("Sample", trial.clip.sound);
    for (const score of scores) score.disabled = true; // until the sample has been started
    sample.lastChild.onplay = () => scores.forEach((score) => (score.disabled = false));
    root.replaceChildren(
      make("p", {}, `${listener}: ${trials.indexOf(trial) + 1} of ${trials.length}`),
      make("p", {}, make("strong", {}, test.questions[trial.question])),
      player("Reference", test.references[trial.clip.sentence]), sample,
      make("div", {}, ...scores), footer,
    );
  }
  greet();
}

function browserStore(testId) {
  const place = (listener) => `vclab ${testId} ${listener}`;
  const load = (listener) => {
    try {
      return JSON.parse(localStorage.getItem(place(listener))) ?? [];
    } catch {
      return []; // storage is switched off; the first answer will say so
    }
  };
  const add = (listener, answer) => {
    const others = load(listener).filter((one) => one.clip !== answer.clip || one.question !== answer.question);
    localStorage.setItem(place(listener), JSON.stringify([...others, answer]));
    return [...others, answer];
  };
  return { load, add };
}

// In a notebook, Python keeps the answers in files.
function kernelStore(model) {
  const request = (message) => new Promise((resolve, reject) => {
    const onReply = (reply) => {
      model.off("msg:custom", onReply);
      reply.error ? reject(new Error(reply.error)) : resolve(reply.answers);
    };
    model.on("msg:custom", onReply);
    model.send(message);
  });
  return { load: (listener) => request({ listener }), add: (listener, answer) => request({ listener, answer }) };
}

export default { render: ({ model, el }) => giveTest(el, model.get("test"), kernelStore(model)) };
