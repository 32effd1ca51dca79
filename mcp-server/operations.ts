// The one table of what an agent can do. MCP serves each row as a tool, and the gateway also as a route.
import { z } from "zod";
import { explainFailure } from "../src/chain/index.ts";
import { checked, CovenantError, messageOf, printable } from "../src/core/index.ts";
import { packagePath, readJson } from "../src/node.ts";
import { discoveryTools } from "./discovery.ts";
import { asMeant, listedInput } from "./hosts.ts";
import { readingTools } from "./reading.ts";
import { spendingTools } from "./spending.ts";
import type { Setting, Tool } from "./tool.ts";

export type Operations = Record<string, Tool>;

export const IDENTITY = readJson(packagePath("package.json"), z.object({ name: z.string(), version: z.string() }));

export const operationsFor = (setting: Setting): Operations => ({
  ...readingTools(setting),
  ...(setting.discovery && discoveryTools(setting, setting.discovery)),
  ...(setting.spending && spendingTools(setting, setting.spending)),
});

/** Reads a call's arguments, and makes it. */
export async function perform(operation: Tool, given: unknown, signal?: AbortSignal): Promise<object> {
  const { inputSchema } = operation;
  const shape = listedInput(inputSchema);
  // Some hosts make up an argument for a tool that takes none, and there it can change nothing.
  const takesNothing = Object.keys(inputSchema.shape).length === 0;
  return operation.run(checked(inputSchema, takesNothing ? {} : asMeant(shape, given ?? {}), "The request"), signal);
}

export function errorBody(thrown: unknown): { error: { code: string; message: string } } {
  const error = explainFailure(thrown);
  const code = error instanceof CovenantError ? error.code : "UNEXPECTED";
  return { error: { code, message: printable(messageOf(error)) } };
}

/** Gives `keep`, which notes a call until it ends, and `finished`, which a server awaits before it stops. */
export function callsInHand() {
  const calls = new Set<Promise<unknown>>();
  return {
    keep: <T>(call: Promise<T>): Promise<T> => {
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
    finished: () => Promise.allSettled(calls),
  };
}
