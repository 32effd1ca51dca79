// A gateway's relayer, by its URL.
import { z } from "zod";
import { redactUrl } from "../../chain/node.ts";
import { InputError, messageOf, RefusedError, UnavailableError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { hashSchema } from "../../core/schemas.ts";
import { printable, quote } from "../../core/text.ts";
import type { Relayer } from "./relayer.ts";

const PATIENCE_MS = 180_000;
const LONGEST_MESSAGE = 400;

const answerSchema = z.union([
  z.object({ outcome: z.string(), tx: hashSchema.optional() }),
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
]);

/** The gateway's own address does, and so does that of its `/v1/relay` or `/mcp`. */
function routeAt(typed: string): URL {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new InputError("USAGE", `${quote(typed)} is not a gateway's URL. Write it as http://127.0.0.1:8790.`);
  url.pathname = url.pathname.replace(/(\/v1(\/relay)?|\/mcp)?\/*$/, "/v1/relay");
  return url;
}

export function relayerAt(typed: string): Relayer {
  const url = routeAt(typed);
  const who = `The relayer at ${redactUrl(url.href)}`;
  return async (signed) => {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: toJson(signed) };
    const { status, answer } = await fetch(url, {
      ...request,
      redirect: "error",
      signal: AbortSignal.timeout(PATIENCE_MS),
    })
      .then(async (response) => ({ status: response.status, answer: answerSchema.parse(await response.json()) }))
      .catch((cause: unknown) => {
        const isMalformed = cause instanceof z.ZodError || cause instanceof SyntaxError;
        const fault = isMalformed ? "did not answer as a gateway does" : `gave no answer (${messageOf(cause)})`;
        const remedy = "Check the URL, and make the same request again: it will not be paid twice.";
        throw new UnavailableError("RELAYER_UNAVAILABLE", `${who} ${fault}. ${remedy}`, { cause });
      });
    if ("outcome" in answer) {
      if (answer.tx) return answer.tx;
      throw new RefusedError("RELAY_REFUSED", `${who} did not send it.`);
    }
    const message = `${who} says: ${printable(answer.error.message.slice(0, LONGEST_MESSAGE))}`;
    if (answer.error.code === "ALLOWANCE_SPENT") throw new RefusedError("ALLOWANCE_SPENT", message);
    // Whatever it says, it holds the signature now, so no answer of its means that nothing will be sent.
    if (status === 400 || status === 409) throw new RefusedError("RELAY_FAILED", message);
    throw new UnavailableError("RELAYER_UNAVAILABLE", message);
  };
}
