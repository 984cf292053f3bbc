import { download } from "./files";
import { IconButton } from "./Icon";
import { copy } from "./Notices";

/** Copies or downloads a text. While that is stale it is null, and cannot be had. */
export function Export({ what, file, text }: { what: string; file: string; text: string | null }) {
  return (
    <>
      <IconButton
        icon="copy"
        label={`Copy ${what}`}
        disabled={text === null}
        onClick={() => text !== null && void copy(text, `Copied ${what}.`)}
      />
      <IconButton
        icon="download"
        label={`Download ${what}`}
        disabled={text === null}
        onClick={() => text !== null && download(file, text)}
      />
    </>
  );
}
