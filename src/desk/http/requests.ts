import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { streamSSE } from "hono/streaming";
import { RefusedError } from "../../core/errors.ts";
import * as api from "../api.ts";
import type { Desk } from "../desk.ts";
import { answers, ERRORS, json, SECURED } from "./server.ts";

const MOST_STREAMS = 200;
/** The timeline is read from the database, so that it also shows what another process did. */
const POLL_MS = 150;
const POLLS_A_HEARTBEAT = 100;

const params = z.object({ id: z.string().max(64) });
const count = z.string().regex(/^\d{1,9}$/, "Expected a whole number");
const asRequest = answers(api.requestSchema, "The request");

/** `wake` sets the agents to work on a request without waiting for them. */
export function addRequestRoutes(app: OpenAPIHono, desk: Desk, wake: (id: string) => void): void {
  const woken = (request: api.DeskRequest) => (wake(request.id), request);

  app.openapi(
    {
      method: "get",
      path: "/v1/catalogue",
      summary: "What can be asked for",
      responses: answers(api.catalogueSchema, "Items and vendors"),
    },
    (c) => {
      const { synthetic, hash, catalogue, vendors } = desk.market;
      return c.json({ synthetic, snapshot: hash, items: catalogue, vendors }, 200);
    },
  );

  app.openapi(
    {
      method: "post",
      path: "/v1/requests",
      summary: "Ask for a list",
      security: SECURED,
      request: {
        headers: z.object({ "idempotency-key": z.string().min(1).max(200).optional() }),
        body: json(api.newRequestSchema, "The list"),
      },
      responses: { 202: asRequest[200], ...ERRORS },
    },
    async (c) => c.json(woken(await desk.open(c.req.valid("json"), c.req.valid("header")["idempotency-key"])), 202),
  );

  app.openapi(
    {
      method: "get",
      path: "/v1/requests",
      summary: "Requests, newest first",
      request: {
        query: z.object({
          limit: z.coerce.number().int().min(1).max(200).default(50),
          before: params.shape.id.optional(),
          open: z.literal("true").optional().describe("Gives every request that has not ended, in one page"),
        }),
      },
      responses: answers(
        z.object({ requests: z.array(api.summarySchema) }),
        "One page. For the next, pass its last id as `before`",
      ),
    },
    (c) => {
      const { limit, before, open } = c.req.valid("query");
      return c.json({ requests: open ? desk.listOpen() : desk.list(limit, before) }, 200);
    },
  );

  app.openapi(
    { method: "get", path: "/v1/requests/{id}", summary: "One request", request: { params }, responses: asRequest },
    (c) => c.json(desk.get(c.req.valid("param").id), 200),
  );

  app.openapi(
    {
      method: "post",
      path: "/v1/requests/{id}/acknowledge",
      summary: "Accept or decline the basket's REVIEW offers",
      security: SECURED,
      request: { params, body: json(api.acknowledgementSchema, "Offer ids from the request's `review`") },
      responses: asRequest,
    },
    async (c) => c.json(woken(await desk.acknowledge(c.req.valid("param").id, c.req.valid("json"))), 200),
  );

  for (const [action, summary] of [
    ["release", "Go on with a request that an adviser sent to the owner"],
    ["cancel", "Drop a request that is not yet paid, and reject its hold"],
  ] as const) {
    app.openapi(
      {
        method: "post",
        path: `/v1/requests/{id}/${action}`,
        summary,
        security: SECURED,
        request: { params },
        responses: asRequest,
      },
      async (c) => c.json(woken(await desk[action](c.req.valid("param").id)), 200),
    );
  }

  app.openapi(
    {
      method: "get",
      path: "/v1/requests/{id}/evidence",
      summary: "The signed evidence file",
      request: { params },
      responses: { 200: { description: "Canonical JSON. Keep it byte for byte" }, ...ERRORS },
    },
    async (c) => c.body(await desk.evidence(c.req.valid("param").id), 200, { "content-type": "application/json" }),
  );

  let streams = 0;
  app.openapi(
    {
      method: "get",
      path: "/v1/requests/{id}/events",
      summary: "The timeline, as Server-Sent Events",
      request: { params, headers: z.object({ "last-event-id": count.optional() }) },
      responses: {
        200: {
          description: "Each event after `Last-Event-ID`, until the request ends",
          content: { "text/event-stream": { schema: api.eventSchema } },
        },
        204: { description: "The request has ended and nothing is left, which stops an EventSource from reconnecting" },
        ...ERRORS,
      },
    },
    (c) => {
      const { id } = c.req.valid("param");
      let last = Number(c.req.valid("header")["last-event-id"] ?? 0);
      if (api.hasEnded(desk.get(id).state) && desk.events(id, last).length === 0) return c.body(null, 204);
      if (streams >= MOST_STREAMS)
        throw new RefusedError("TOO_MANY_OPEN", `${MOST_STREAMS} timelines are open. Close some first.`);
      streams++;
      return streamSSE(c, async (stream) => {
        try {
          for (let polls = 0; !stream.aborted; polls++) {
            const events = desk.events(id, last);
            for (const event of events)
              await stream.writeSSE({ id: String((last = event.id)), data: JSON.stringify(event) });
            if (events.some(({ state }) => api.hasEnded(state))) return;
            if (polls % POLLS_A_HEARTBEAT === 0) await stream.write(":\n\n");
            await stream.sleep(POLL_MS);
          }
        } finally {
          streams--;
        }
      });
    },
  );
}
