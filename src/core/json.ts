import { parse, printParseErrorCode, visit } from "jsonc-parser";
import { InputError } from "./errors.ts";
import { quote } from "./text.ts";

const DEEPEST_NESTING = 64;

/**
 * Parses JSON as editors save it, comments and trailing commas included. A key given twice is refused: silently keeping
 * one of two limits is a misreading.
 */
export function parseJson(text: string, source: string): unknown {
  const refuse = (fault: string, line: number): never => {
    throw new InputError("BAD_JSON", `${source} is not valid JSON: ${fault} on line ${line + 1}. Correct that line.`);
  };
  const open: Set<string>[] = [];
  const enter = (_offset: number, _length: number, line: number) => {
    if (open.push(new Set()) > DEEPEST_NESTING) refuse(`it nests more than ${DEEPEST_NESTING} deep`, line);
  };
  const options = { allowTrailingComma: true };
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty(key, _offset, _length, line) {
        if (key === "__proto__") refuse("the key __proto__ is not allowed", line);
        if (open.at(-1)?.has(key)) refuse(`the key ${quote(key)} is given twice`, line);
        open.at(-1)?.add(key);
      },
      onError: (code, _offset, _length, line) =>
        refuse(
          printParseErrorCode(code)
            .replace(/\B[A-Z]/g, " $&")
            .toLowerCase(),
          line,
        ),
    },
    options,
  );
  return parse(text, [], options);
}

/** JSON in which every bigint is a decimal string. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, (_key, field: unknown) => (typeof field === "bigint" ? field.toString() : field), indent);
