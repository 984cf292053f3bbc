/** The course, and what acts on the whole draft. */

import { curlCommand } from "../api/bodies";
import { course, lesson, load, openBlank, openLesson, shareLink } from "../state/scenes";
import { shelf } from "../state/shelf";
import { keep, recall } from "../state/storage";
import { draft, notice, token } from "../state/store";
import { IconButton } from "./Icon";
import { copy } from "./Notices";

const page = document.documentElement;
page.style.colorScheme = recall("localStorage", "theme") ?? "";

function switchTheme(): void {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (page.style.colorScheme || preferred) === "dark" ? "light" : "dark";
  page.style.colorScheme = next === preferred ? "" : next;
  keep("localStorage", "theme", page.style.colorScheme);
}

async function copyMade(make: () => string | Promise<string>, done: string): Promise<void> {
  try {
    await copy(await make(), done);
  } catch (error) {
    notice.value = { text: (error as Error).message, isError: true };
  }
}

const curl = () =>
  curlCommand(draft.value, new URL("v1/transform", location.href).href, !!token.value);

export function Header() {
  const exercise = lesson.value?.exercise;
  return (
    <header>
      <h1>
        <img src="static/icon.svg" alt="" width={18} height={18} />
        transformd
      </h1>
      <Examples />
      <p class="exercise">
        {exercise && (
          <>
            <b>Try:</b> {exercise}
          </>
        )}
      </p>
      <div class="actions">
        <a href="docs">API</a>
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        <button onClick={() => void copyMade(curl, "Copied the request as a curl command.")}>
          Copy as curl
        </button>
        <button
          class="primary"
          onClick={() =>
            void copyMade(
              shareLink,
              "Copied a link. It holds everything: the server stores nothing.",
            )
          }
        >
          Share
        </button>
      </div>
    </header>
  );
}

function Examples() {
  const { lessons } = course.value;
  const at = lessons.findIndex((each) => each === lesson.value);
  const open = (index: number) => lessons[index] && openLesson(lessons[index]);
  const onChange = ({ currentTarget: menu }: { currentTarget: HTMLSelectElement }) => {
    const { value } = menu;
    menu.value = String(at); // the choice may leave the lesson as it is, and so not redraw the menu
    const kept = shelf.value.find((_, index) => value === `kept-${index}`);
    if (value === "blank") openBlank();
    else if (kept) load(kept.scene, true);
    else open(value === "reset" ? at : Number(value));
  };
  return (
    <nav class="examples" aria-label="Course">
      <IconButton
        icon="previous"
        label="Previous example"
        disabled={at <= 0}
        onClick={() => open(at - 1)}
      />
      <select aria-label="Example" value={at} onChange={onChange}>
        {at < 0 && <option value={-1}>Your own</option>}
        <optgroup label="A short course">
          {lessons.map(({ id, title }, index) => (
            <option key={id} value={index}>
              {index + 1}. {title}
            </option>
          ))}
        </optgroup>
        <optgroup label="Your work">
          {at >= 0 && <option value="reset">This example, afresh</option>}
          <option value="blank">A blank page</option>
          {shelf.value.map(({ title }, index) => (
            <option value={`kept-${index}`}>Draft: {title}</option>
          ))}
        </optgroup>
      </select>
      <IconButton
        icon="next"
        label="Next example"
        disabled={at === lessons.length - 1}
        onClick={() => open(at + 1)}
      />
    </nav>
  );
}
