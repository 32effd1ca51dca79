import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { callsInHand, operationsFor, perform } from "./operations.ts";
import { mcpServer } from "./protocol.ts";
import type { Setting } from "./tool.ts";

/** Serves MCP on stdin and stdout until the client leaves or `stopped` resolves. Calls in hand are finished first. */
export async function serve(setting: Setting, stopped: Promise<void>): Promise<void> {
  const [operations, inHand] = [operationsFor(setting), callsInHand()];
  const connection = serveStdio(() => mcpServer(setting, operations, (...call) => inHand.keep(perform(...call))));
  await Promise.race([stopped, once(process.stdin, "end")]);
  await connection.close();
  await inHand.finished();
}
