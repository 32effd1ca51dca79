import type { Hex } from "viem";
import { z } from "zod";
import { parseAddress } from "./address.ts";
import { InputError, messageOf } from "./errors.ts";
import { printable } from "./text.ts";

/** A string schema whose value and error message both come from one of the library's own parsers. */
export const parsedBy = <T>(parser: (text: string) => T) =>
  z.string().transform((text, context) => {
    try {
      return parser(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });

export const addressSchema = parsedBy(parseAddress);

const hexMatching = (pattern: RegExp, message: string) =>
  z
    .string()
    .trim()
    .regex(pattern, message)
    .transform((text) => text.toLowerCase() as Hex);

export const hashSchema = hexMatching(/^0x[0-9a-f]{64}$/i, "Expected 0x and 64 hexadecimal digits");
export const bytesSchema = hexMatching(/^0x(?:[0-9a-f]{2})*$/i, "Expected 0x and pairs of hexadecimal digits");
export const bigintSchema = z
  .string()
  .regex(/^\d{1,78}$/, "Expected a whole number, written as a string")
  .transform(BigInt);

/** Checks a value against a schema. `source` names it in the error: a file's path, "The request". */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.length > 0 ? `${z.core.toDotPath(path)}: ` : ""}${message.replace(/\.$/, "")}`);
  throw new InputError("BAD_FORMAT", printable(`${source} needs correcting. ${faults.join("; ")}.`));
}
