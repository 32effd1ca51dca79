import type { ErrorCode } from "./error-codes.ts";

export type { ErrorCode };

interface OwnSource {
  /** @internal */
  isCompiled: true;
}

/**
 * This package is held to `ErrorCode`, and a program that uses it may add codes of its own: the published types leave
 * out the one member of `OwnSource`.
 */
type Code = keyof OwnSource extends never ? ErrorCode | (string & {}) : ErrorCode;

/** An expected failure. Its message is one line that names the cause and the remedy. */
export class CovenantError extends Error {
  /** Stable and in UPPER_SNAKE_CASE, for programs. */
  readonly code: Code;

  constructor(code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
  }
}

/** The request was wrong, and nothing was sent. */
export class InputError extends CovenantError {}

/** The request was understood and is not permitted: a contract reverted, or a policy was broken. */
export class RefusedError extends CovenantError {}

/** An endpoint or service failed. Trying again may succeed. */
export class UnavailableError extends CovenantError {}

/** An error, and then each that led to it. */
export function* causesOf(error: unknown): Generator<Error> {
  for (let cause = error; cause instanceof Error; cause = cause.cause) yield cause;
}

/** This library's own error, however deep viem has wrapped it. */
export const ownCauseOf = (error: unknown): CovenantError | undefined =>
  [...causesOf(error)].find((cause) => cause instanceof CovenantError);

/** The first line of what was thrown, preferring viem's short form. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const text = "shortMessage" in error ? String(error.shortMessage) : error.message;
  return text.split("\n", 1)[0] ?? "";
}
