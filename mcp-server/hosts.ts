// Hosts differ in the schemas that they take, and in how they write a call.
import { z } from "zod";
import { parseJson } from "../src/core/index.ts";

export interface JsonSchema {
  type?: string | string[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  enum?: unknown[];
  [keyword: string]: unknown;
}

/** Gemini refuses a whole request over one keyword that it does not know. The server still checks the rest. */
const INPUT_KEYWORDS = ["type", "description", "enum", "required", "minItems", "maxItems", "additionalProperties"];
/** A model reads a result itself, so its schema need give only the shape. The gateway's OpenAPI has the words. */
const OUTPUT_KEYWORDS = ["type", "enum", "required"];
const LONGEST_ENUM = 8;

function only(keywords: string[], schema: JsonSchema, prune: (inner: JsonSchema) => JsonSchema): JsonSchema {
  const { properties, items, anyOf } = schema;
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword))),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, prune(inner)])),
    }),
    ...(items && { items: prune(items) }),
    ...(anyOf && { anyOf: anyOf.map(prune) }),
  };
}

/** Of "one or a list" only the list is shown, since not every host takes a choice of types. */
function portableInput({ anyOf, ...schema }: JsonSchema): JsonSchema {
  const chosen = anyOf?.find(({ type }) => type === "array") ?? anyOf?.[0];
  return only(INPUT_KEYWORDS, { ...chosen, ...schema }, portableInput);
}

const briefOutput = ({ enum: values, ...schema }: JsonSchema): JsonSchema =>
  only(OUTPUT_KEYWORDS, { ...schema, ...(values && values.length <= LONGEST_ENUM && { enum: values }) }, briefOutput);

export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, { io });
  return json as JsonSchema;
}

export const listedInput = (schema: z.ZodType): JsonSchema => portableInput(jsonSchemaOf(schema, "input"));
export const listedOutput = (schema: z.ZodType): JsonSchema => briefOutput(jsonSchemaOf(schema, "output"));

/** What n8n adds to a call for its own use. No tool here has an argument of such a name. */
const HOSTS_OWN = ["toolCallId", "sessionId", "chatInput"];
/** What a model writes for an argument that it must fill in and has no use for. */
const BLANKS: unknown[] = [null, "", "null"];

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function plainFields({ properties = {}, required = [] }: JsonSchema, given: Record<string, unknown>): object {
  const fields = Object.entries(given).flatMap(([name, value]) => {
    const field = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!field)
      return HOSTS_OWN.includes(name) || (name === "action" && value === "sendMessage") ? [] : [[name, value]];
    return !required.includes(name) && BLANKS.includes(value) ? [] : [[name, asMeant(field, value)]];
  });
  return Object.fromEntries(fields);
}

/**
 * Rewrites a call that has one plain meaning into the form that its schema states. Anything else is left as it is, to be
 * refused. That includes dollars as a JSON number, which may have lost digits before it arrived.
 */
export function asMeant(schema: JsonSchema, given: unknown): unknown {
  const { type, items, enum: choices } = schema;
  if (typeof given === "string") {
    const text = given.trim();
    if ((type === "object" || type === "array") && /^[[{]/.test(text))
      return asMeant(schema, parseJson(text, "An argument"));
    if ((type === "integer" || type === "number") && /^\d{1,15}$/.test(text)) return Number(text);
    if (type === "boolean" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
    return choices?.find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? given;
  }
  if (items && (Array.isArray(given) || isRecord(given))) return [given].flat().map((item) => asMeant(items, item));
  return isRecord(given) && schema.properties ? plainFields(schema, given) : given;
}
