// What people write on the record: a payment's reference and memo, and a rejection's note. All of it is public.
import { stringToBytes } from "viem";
import { BOUNDS } from "../../core/bounds.ts";
import { InputError } from "../../core/errors.ts";
import type { Payment } from "../../core/intent.ts";
import { printable, quote } from "../../core/text.ts";

/** One line of at most `most` bytes. */
export function publicText(typed: string, noun: string, most: number = BOUNDS.noteBytes): string {
  const text = printable(typed).normalize("NFC").trim();
  const { length } = stringToBytes(text);
  if (length <= most) return text;
  throw new InputError(
    "TEXT_TOO_LONG",
    `The ${noun} ${quote(text)} has ${length} bytes, and may have ${most}. Shorten it.`,
  );
}

/**
 * The contract ignores the case of ASCII letters and the spaces around a reference. Whatever else makes one invoice's
 * number look like two, as pasted from a PDF, is evened out here.
 */
const evenedOut = (ref: string): string =>
  ref
    .normalize("NFKC")
    .replaceAll(/\p{Cf}/gu, "")
    .replaceAll(/\p{Pd}/gu, "-")
    .replaceAll(/\s+/g, " ")
    .replaceAll(/\P{ASCII}/gu, (letter) => letter.toLowerCase());

export function textsOf(request: Pick<Payment, "ref" | "memo">): Pick<Payment, "ref" | "memo"> {
  const ref = publicText(evenedOut(request.ref ?? ""), "reference", BOUNDS.refBytes);
  const memo = publicText(request.memo ?? "", "memo");
  return { ...(ref && { ref }), ...(memo && { memo }) };
}
