/** Numbers and names as the page spells them. */

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function bytes(size: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${Number((size / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function duration(seconds: number): string {
  const units = ["s", "ms", "µs", "ns"];
  const power = Math.min(
    Math.max(0, Math.ceil(-Math.log10(seconds * 1.0005) / 3)),
    units.length - 1,
  );
  return `${Number((seconds * 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function shortName(op: string): string {
  return op.replace(/^transform\.(structured\.)?/, "");
}

export function sentence(message: string): string {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

/** A remark can hold a whole function, or a megabyte of weights. */
export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
