/** The course, and what acts on the whole draft. */

import { curlCommand } from "../api/bodies";
import { course, lesson } from "../state/course";
import {
  deleteDraft,
  openBlank,
  openEntry,
  openLesson,
  openShelved,
  shareLink,
} from "../state/scenes";
import { shelf } from "../state/shelf";
import { keep, recall } from "../state/storage";
import { draft, token } from "../state/store";
import { IconButton } from "./Icon";
import { copyMade } from "./Notices";

const WHEN = new Intl.DateTimeFormat([], { dateStyle: "short", timeStyle: "medium" });

const page = document.documentElement;
page.style.colorScheme = recall("localStorage", "theme") ?? "";

function switchTheme(): void {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (page.style.colorScheme || preferred) === "dark" ? "light" : "dark";
  page.style.colorScheme = next === preferred ? "" : next;
  keep("localStorage", "theme", page.style.colorScheme);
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
    const kept = shelf.value.find(({ id }) => value === `kept-${id}`);
    if (value === "blank") openBlank();
    else if (value === "delete") void (confirm("Delete this draft for good?") && deleteDraft());
    else if (kept) openShelved(kept);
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
          {openEntry.value && <option value="delete">Delete this draft…</option>}
          {shelf.value
            .filter(({ id }) => id !== openEntry.value?.id)
            .map(({ id, title, savedAt }) => (
              <option key={id} value={`kept-${id}`}>
                Draft: {title}
                {savedAt > 0 && ` · ${WHEN.format(savedAt)}`}
              </option>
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
