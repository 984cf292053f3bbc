/** Share links: `#v1.` and then a scene as JSON, deflated, in base64url. docs/playground.md. */

import { readScene, type Scene } from "./draft";

const VERSION = 1;
const MOST_MIB = 32;
const LONGEST_FRAGMENT = 1_000_000; // Firefox opens no longer address

export class BadLink extends Error {}

export function isLink(fragment: string): boolean {
  return /^#v\d/.test(fragment);
}

export async function encodeLink(scene: Scene): Promise<string> {
  const json = new Blob([JSON.stringify(scene)]);
  const packed = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  if (json.size > MOST_MIB << 20 || (bytes.length * 4) / 3 > LONGEST_FRAGMENT)
    throw new BadLink("This is too large for a link. Download the files instead.");
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export async function decodeLink(fragment: string): Promise<Scene> {
  if (parseInt(fragment.slice(2)) > VERSION)
    throw new BadLink("This link was made by a newer release of transformd than this server's.");
  try {
    // Mail and chat escape a link, wrap it, and take in the punctuation after it.
    const unwrapped = decodeURIComponent(fragment).replace(/\s/g, "");
    const [, data = ""] = /^#v\d+\.([\w-]*)/.exec(unwrapped) ?? [];
    const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
    return readScene(JSON.parse(await inflate(Uint8Array.from(binary, (c) => c.charCodeAt(0)))));
  } catch (error) {
    if (error instanceof BadLink) throw error;
    throw new BadLink("This link is damaged. It may have been cut short when it was copied.");
  }
}

async function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const chunks = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    size += chunk.value.length;
    if (size > MOST_MIB << 20) throw new BadLink(`This link holds more than ${MOST_MIB} MiB.`);
    chunks.push(chunk.value);
  }
  return new Blob(chunks).text();
}
