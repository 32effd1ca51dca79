// The table of operations as an OpenAPI document.
import { z } from "zod";
import { Intent } from "../../src/index.ts";
import { type JsonSchema, jsonSchemaOf } from "../hosts.ts";
import { IDENTITY, type Operations } from "../operations.ts";
import { decisionOutput } from "../schemas.ts";
import type { Tool } from "../tool.ts";

type Described = Pick<Tool, "route" | "title" | "description" | "inputSchema" | "outputSchema">;

const errorOutput = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

const RELAY: Described = {
  route: "POST /v1/relay",
  title: "Relay a signed intent",
  description: `Sends what \`pay --sign\` or \`trade --sign\` wrote, with the gateway's gas. The signature is the credential. One that would be denied is not sent: the answer then has no "tx". Posting it again gives the same decision.`,
  inputSchema: Intent.signedSchema,
  outputSchema: decisionOutput,
};

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  description: "The same as `requestId`.",
  schema: { type: "string" },
};

export const methodAndPath = ({ route }: Described): [string, string] => route.split(" ") as [string, string];

const json = (schema: JsonSchema) => ({ "application/json": { schema } });

function describe(operationId: string, operation: Described) {
  const [method, path] = methodAndPath(operation);
  const { properties = {}, required = [], ...body } = jsonSchemaOf(operation.inputSchema, "input");
  const placeOf = (name: string) => (path.includes(`{${name}}`) ? "path" : method === "GET" ? "query" : "body");
  const fields = Object.entries(properties);
  const inBody = fields.filter(([name]) => placeOf(name) === "body");
  const parameters = fields
    .filter(([name]) => placeOf(name) !== "body")
    .map(([name, schema]) => ({ name, in: placeOf(name), required: required.includes(name), schema }));
  const content = json({
    ...body,
    properties: Object.fromEntries(inBody),
    required: required.filter((name) => placeOf(name) === "body"),
  });
  return {
    operationId,
    summary: operation.title,
    description: operation.description,
    security: operation === RELAY ? [] : [{ bearer: [] }],
    parameters: "requestId" in properties ? [...parameters, IDEMPOTENCY_KEY] : parameters,
    ...(inBody.length > 0 && { requestBody: { required: true, content } }),
    responses: {
      200: { description: "The result", content: json(jsonSchemaOf(operation.outputSchema, "output")) },
      default: {
        description: "An error, with its cause and remedy",
        content: json({ $ref: "#/components/schemas/Error" }),
      },
    },
  };
}

export function openApiOf(operations: Operations): object {
  const paths: Record<string, object> = {};
  for (const [name, operation] of Object.entries<Described>({ ...operations, relay: RELAY })) {
    const [method, path] = methodAndPath(operation);
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(name, operation) };
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "Covenant gateway",
      version: IDENTITY.version,
      description: "A denial or a hold is a result, with status 200. Dollars are decimal strings.",
    },
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { Error: jsonSchemaOf(errorOutput, "output") },
    },
  };
}
