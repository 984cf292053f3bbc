/** The two panes that the user types in. */

import { computed } from "@preact/signals";
import { Editor } from "../editor/Editor";
import type { Source } from "../state/draft";
import { holdsFunctions, holdsScript } from "../state/mlir-text";
import { openFiles, overwrite } from "../state/scenes";
import { draft, inputTab } from "../state/store";
import { download, pickFile } from "./files";
import { IconButton } from "./Icon";
import { Knobs } from "./Knobs";
import { hasOptions, Options } from "./Options";
import { Tabs } from "./Tabs";
import { Queries, Samples } from "./Target";

const FILE_NAMES = {
  payload: "payload.mlir",
  script: "script.mlir",
  target: "target.json",
  devices: "devices.json",
};

const hasTwoScripts = computed(
  () => holdsScript(draft.value.script) && holdsScript(draft.value.payload),
);

const isScriptWholeFile = computed(
  () => holdsFunctions(draft.value.script) && holdsScript(draft.value.script),
);

export function InputPane() {
  const tab = inputTab.value;
  const { target, devices } = draft.value;
  return (
    <section class="pane input" aria-label="Input">
      <div class="bar">
        <Tabs
          label="Input"
          current={tab}
          onChoose={(id) => (inputTab.value = id)}
          tabs={[
            { id: "payload", title: "Payload" },
            { id: "target", title: "Target", hasContent: !!target.trim() },
            { id: "devices", title: "Devices", hasContent: !!devices.trim() },
            { id: "options", title: "Options", hasContent: hasOptions(draft.value) },
          ]}
        />
        {tab !== "options" && <FileButtons source={tab} />}
      </div>
      <div class="panel" role="tabpanel" hidden={tab !== "payload"}>
        <Editor
          source="payload"
          label="Payload"
          hint="The IR to transform. Paste it, or drop a file here."
        />
      </div>
      <div class="panel" role="tabpanel" hidden={tab !== "target"}>
        <Samples />
        <Editor
          source="target"
          label="Target"
          hint="The hardware, as JSON or #dlti text. transform.dlti.query asks it before it asks the payload."
        />
        <Queries />
      </div>
      <div class="panel" role="tabpanel" hidden={tab !== "devices"}>
        <Editor
          source="devices"
          label="Devices"
          hint='TensorFlow devices, which replace the tf.devices of the payload: [{"name": "/device:GPU:0", "description": "compute capability: 7.0"}]'
        />
      </div>
      <div class="panel" role="tabpanel" hidden={tab !== "options"}>
        <Options />
      </div>
    </section>
  );
}

export function ScriptPane() {
  return (
    <section class="pane script" aria-label="Script pane">
      <div class="bar">
        <h2>Script</h2>
        <span class="quiet">runs as you type</span>
        <FileButtons source="script" />
      </div>
      {hasTwoScripts.value && (
        <p class="strip">
          The payload holds a script of its own.
          <button onClick={() => overwrite({ script: "" })}>Clear this one</button>
        </p>
      )}
      {isScriptWholeFile.value && (
        <p class="strip">
          This holds functions too, but it runs on the payload above.
          <button onClick={() => openFiles({ payload: draft.value.script, script: "" })}>
            Run it on itself
          </button>
        </p>
      )}
      <Knobs />
      <Editor
        source="script"
        label="Script"
        hint="A transform script. Leave this empty if the payload holds its own."
      />
    </section>
  );
}

function FileButtons({ source }: { source: Source }) {
  return (
    <div class="tools">
      <IconButton icon="open" label={`Open a ${source} file`} onClick={() => pickFile(source)} />
      <IconButton
        icon="download"
        label={`Download the ${source}`}
        onClick={() => download(FILE_NAMES[source], draft.value[source])}
      />
    </div>
  );
}
