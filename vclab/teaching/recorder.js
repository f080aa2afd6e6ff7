// Records one prompt at a time, and hands each take to Python.

function render({ model, el }) {
  el.innerHTML = `<p><select aria-label="Sentence"></select></p>
    <p class="prompt" style="font-size: 1.5em"></p>
    <p><button class="record">Record</button>
    <label><input type="checkbox"> Replace an earlier take</label></p>
    <audio controls hidden></audio><p role="status"></p>`;
  const [list, prompt, button, replace, player, status] =
    ["select", ".prompt", "button", "input", "audio", "[role=status]"].map((s) => el.querySelector(s));
  const prompts = model.get("prompts");
  let recorder = null;

  function refresh(name) {
    const done = model.get("recorded");
    const options = Object.keys(prompts).map((key) => new Option(done.includes(key) ? `${key} ✓` : key, key));
    list.replaceChildren(...options);
    list.value = name ?? Object.keys(prompts).find((key) => !done.includes(key)) ?? options[0].value;
    prompt.textContent = prompts[list.value];
  }

  async function start() {
    if (model.get("recorded").includes(list.value) && !replace.checked) {
      status.textContent = "This sentence has a take. Tick the box to replace it.";
      return;
    }
    // The browser's own clean-up would change the voice that we want to learn.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const message = { name: list.value, replace: replace.checked };
    recorder = new MediaRecorder(stream);
    recorder.ondataavailable = async ({ data }) => {
      stream.getTracks().forEach((track) => track.stop());
      Object.assign(player, { src: URL.createObjectURL(data), hidden: false });
      model.send(message, undefined, [await data.arrayBuffer()]);
    };
    recorder.start();
    [button.textContent, list.disabled] = ["Stop", true];
    status.textContent = "Recording. Leave a moment of quiet before and after.";
  }

  button.onclick = async () => {
    if (recorder?.state === "recording") {
      recorder.stop();
      [button.textContent, list.disabled, status.textContent] = ["Record", false, "Saving…"];
      return;
    }
    button.disabled = true;
    await start().catch((error) => {
      status.textContent = `No microphone (${error.message}). Allow it in the browser, or record with a phone.`;
    });
    button.disabled = false;
  };
  list.onchange = () => refresh(list.value);
  model.on("msg:custom", (reply) => {
    status.textContent = reply.text;
    if (reply.saved) {
      replace.checked = false;
      refresh();
    }
  });
  model.on("change:recorded", () => refresh(list.value));
  refresh();
}

export default { render };
