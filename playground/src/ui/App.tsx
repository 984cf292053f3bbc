import { isOutdated } from "../state/runs";
import { Aside } from "./Aside";
import { dropFiles } from "./files";
import { Header } from "./Header";
import { InputPane, ScriptPane } from "./Inputs";
import { CopyDialog, Notice } from "./Notices";
import { Problems } from "./Problems";
import { Result } from "./Result";
import { Splitter } from "./Splitter";
import { Steps } from "./Steps";
import { Verdict } from "./Verdict";

export function App() {
  return (
    <div
      class="app"
      onDropCapture={dropFiles}
      onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
    >
      <Header />
      <main>
        <div class="inputs">
          <InputPane />
          <Splitter label="Height of the payload" axis="y" />
          <ScriptPane />
        </div>
        <Splitter label="Width of the editors" axis="x" />
        <div class={isOutdated.value ? "outputs outdated" : "outputs"}>
          <Verdict />
          <Problems />
          <div class="story">
            <Steps />
            <Aside />
          </div>
          <Splitter label="Height of the steps" axis="y" />
          <Result />
        </div>
      </main>
      <Notice />
      <CopyDialog />
    </div>
  );
}
