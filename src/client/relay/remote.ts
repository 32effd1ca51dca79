// A gateway's relayer, by its URL.
import { z } from "zod";
import { postJson, REAL_TRANSPORT } from "../../chain/rpc/http.ts";
import { redactUrl, withoutSecrets } from "../../chain/rpc/urls.ts";
import { InputError, messageOf, RefusedError, UnavailableError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { hashSchema } from "../../core/schemas.ts";
import { printable } from "../../core/text.ts";
import type { Relayer } from "./relayer.ts";

const SETTINGS = { timeoutMs: 180_000, redirect: "error" } as const;
const LONGEST_MESSAGE = 400;

const answerSchema = z.union([
  z.object({ outcome: z.string(), tx: hashSchema.optional() }),
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
]);

/** The gateway's own address does, and so does that of its `/v1/relay` or `/mcp`. */
function routeAt(typed: string): URL {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new InputError("USAGE", "The relayer's address is not a gateway's URL. Write it as http://127.0.0.1:8790.");
  url.pathname = url.pathname.replace(/(\/v1(\/relay)?|\/mcp)?\/*$/, "/v1/relay");
  return url;
}

export function relayerAt(typed: string): Relayer {
  const url = routeAt(typed);
  const who = `The relayer at ${redactUrl(url.href)}`;
  const shown = (said: string) => printable(withoutSecrets(said, typed.trim()).slice(0, LONGEST_MESSAGE));
  return async (signed) => {
    const { status, answer } = await postJson(REAL_TRANSPORT, url.href, JSON.parse(toJson(signed)), SETTINGS)
      .then(([response, text]) => ({ status: response.status, answer: answerSchema.parse(JSON.parse(text)) }))
      .catch((cause: unknown) => {
        const isMalformed = cause instanceof z.ZodError || cause instanceof SyntaxError;
        const fault = isMalformed ? "did not answer as a gateway does" : `gave no answer (${shown(messageOf(cause))})`;
        const remedy = "Check the URL, and make the same request again: it will not be paid twice.";
        throw new UnavailableError("RELAYER_UNAVAILABLE", `${who} ${fault}. ${remedy}`, { cause });
      });
    if ("outcome" in answer) {
      if (answer.tx) return answer.tx;
      throw new RefusedError("RELAY_REFUSED", `${who} did not send it.`);
    }
    const message = `${who} says: ${shown(answer.error.message)}`;
    if (answer.error.code === "ALLOWANCE_SPENT") throw new RefusedError("ALLOWANCE_SPENT", message);
    // Whatever it says, it holds the signature now, so no answer of its means that nothing will be sent.
    if (status === 400 || status === 409) throw new RefusedError("RELAY_FAILED", message);
    throw new UnavailableError("RELAYER_UNAVAILABLE", message);
  };
}
