import type { Answer, Diagnostic, Location } from "./types";

/** Why there is no answer, in words. */
export class Trouble extends Error {
  constructor(
    readonly kind: "down" | "busy" | "token" | "refused" | "stopped",
    readonly title: string,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. */
  get mayPass(): boolean {
    return this.kind === "down" || this.kind === "busy";
  }

  static of(error: unknown): Trouble {
    if (error instanceof Trouble) return error;
    if (error instanceof DOMException && error.name === "AbortError")
      return new Trouble("stopped", "Stopped", "The run was stopped before it ended.");
    return new Trouble("down", "The server cannot be reached", "Your work is still here.");
  }
}

/** How long to wait after that many failures in a row. */
export function retryMs(failures: number): number {
  return 1000 * 2 ** Math.min(failures, 3);
}

export function errorOf({ diagnostics }: { diagnostics: Diagnostic[] }): string {
  return diagnostics.find(({ severity }) => severity === "error")?.message ?? "";
}

/** A fault in the user's JSON, found before it is sent. */
export class BadField extends Trouble {
  constructor(
    message: string,
    readonly location: Location,
  ) {
    super("refused", "The input is not valid", message);
  }

  /** As the server reports a fault, so that this one shows in its editor too. */
  asAnswer(): Answer {
    const { message, location } = this;
    const error = { message, location, notes: [], help: null, called_from: [], written_at: null };
    const answer: Partial<Answer> = {
      status: "invalid",
      diagnostics: [{ severity: "error", ...error }],
      hints: [],
      legality: [],
      ir: null,
      ir_before: null,
    };
    return answer as Answer; // one with no IR is never shown, so nothing else is read
  }
}
