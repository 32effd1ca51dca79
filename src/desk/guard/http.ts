import type { z } from "zod";
import { type ErrorCode, InputError, messageOf, RefusedError, UnavailableError } from "../../core/errors.ts";
import { MEGABYTE } from "../../files/index.ts";
import { errorSchema } from "../api.ts";
import { answers, createApp, isToken, json, listen, requireToken, SECURED, type Service } from "../http/server.ts";
import { assessmentRequestSchema, assessmentSchema, basketRequestSchema, type Guard, rulingSchema } from "./guard.ts";

const LIMITS = { bodyBytes: 4 * MEGABYTE, callsPerMinute: 12_000 };
const TIMEOUT_MS = 150_000;

export function serveGuard(guard: Guard, { port, token }: { port: number; token: string }): Promise<Service> {
  const app = createApp("Covenant Guard", LIMITS);
  app.post(
    "*",
    requireToken((given) => isToken(given, token), "Give the Guard and its callers the same COVENANT_GUARD_TOKEN."),
  );

  app.openapi(
    {
      method: "post",
      path: "/v1/assess",
      summary: "Judge offers by their ids",
      security: SECURED,
      request: { body: json(assessmentRequestSchema, "Offer ids") },
      responses: answers(assessmentSchema, "A verdict for each"),
    },
    async (c) => c.json(await guard.assess(c.req.valid("json").offers, c.req.valid("json").found), 200),
  );

  const basketRoutes = [
    ["/v1/check-basket", "checkBasket", "Apply every rule to a basket"],
    ["/v1/sign-basket", "signBasket", "Apply every rule to a basket and, if all pass, sign its payment"],
  ] as const;
  for (const [path, action, summary] of basketRoutes) {
    app.openapi(
      {
        method: "post",
        path,
        summary,
        security: SECURED,
        request: { body: json(basketRequestSchema, "Offer ids and quantities") },
        responses: answers(rulingSchema, "The payment, or the findings against it"),
      },
      async (c) => c.json(await guard[action](c.req.valid("json")), 200),
    );
  }
  return listen(app, port);
}

/** A Guard in another process. */
export function remoteGuard(url: string, token: string): Guard {
  async function post<Schema extends z.ZodType>(path: string, body: object, schema: Schema): Promise<z.output<Schema>> {
    const unavailable = (fault: string) =>
      new UnavailableError(
        "GUARD_UNAVAILABLE",
        `The Guard at ${url} is unavailable (${fault}). Check it, and try again.`,
      );
    const response = await fetch(new URL(path, url), {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((cause: unknown) => {
      throw unavailable(messageOf(cause));
    });
    const answer: unknown = await response.json().catch(() => undefined);
    const { data } = schema.safeParse(answer);
    if (response.ok && data !== undefined) return data;
    const error = errorSchema.safeParse(answer).data?.error;
    if (error && response.status === 400) throw new InputError(error.code as ErrorCode, error.message);
    if (error && response.status === 409) throw new RefusedError(error.code as ErrorCode, error.message);
    throw unavailable(error?.message ?? `HTTP ${response.status}, and not a Guard's answer`);
  }

  return {
    assess: (offers, found) => post("/v1/assess", { offers, found }, assessmentSchema),
    checkBasket: (basket) => post("/v1/check-basket", basket, rulingSchema),
    signBasket: (basket) => post("/v1/sign-basket", basket, rulingSchema),
  };
}
