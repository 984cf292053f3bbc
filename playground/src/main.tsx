import { render } from "preact";
import { runOnEachChange } from "./state/runs";
import { start } from "./state/scenes";
import { watchSweeps } from "./state/sweeps";
import "./styles/index.css";
import { App } from "./ui/App";

const root = document.getElementById("app") ?? document.body;
try {
  await start();
  runOnEachChange();
  watchSweeps();
  render(<App />, root);
} catch (error) {
  root.textContent = "The playground did not load. Check the server, and reload the page.";
  throw error;
}
