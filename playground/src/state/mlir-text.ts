/** The little that the page must know of MLIR text before the server has parsed it. */

const STRING_OR_COMMENT = /"(?:[^"\\\n]+|\\.)*"?|\/\/.*/g;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

export function withoutComments(text: string): string {
  return text.replace(STRING_OR_COMMENT, (token) => (token.startsWith('"') ? token : ""));
}

/** Whether a text defines the default entry point, as a file written for mlir-opt does. */
export function holdsScript(text: string): boolean {
  return (
    text.includes("__transform_main") &&
    /named_sequence\s+(\w+\s+)?@__transform_main\b|sym_name = "__transform_main"/.test(
      withoutComments(text),
    )
  );
}

export function holdsFunctions(text: string): boolean {
  return /^[ \t]*"?func\.func\b/m.test(text);
}

/** The names of the knobs and alternatives that a text declares, in custom or generic form. */
export function knobNames(text: string): string[] {
  const declarations = withoutComments(text).matchAll(
    /transform\.tune\.\w+(?:\s*<|".*?\bname =)\s*"((?:[^"\\\n]|\\.)*)"/g,
  );
  return Array.from(declarations, ([, name = ""]) => unescaped(name));
}

function unescaped(text: string): string {
  return text.replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, (_, hex?: string, letter: string = "") => {
    const bytes = hex?.match(/\w\w/g)?.map((digits) => parseInt(digits, 16));
    return bytes ? new TextDecoder().decode(Uint8Array.from(bytes)) : (ESCAPES[letter] ?? letter);
  });
}
