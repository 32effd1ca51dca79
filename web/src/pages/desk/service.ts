// The Desk's HTTP API, on the server that sent this page.
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { z } from "zod";
import { checked, type ErrorCode, RefusedError, UnavailableError } from "../../../../src/core/index.ts";
import * as api from "../../../../src/desk/browser.ts";
import { type Actor, useCast } from "../../wallet/actor.tsx";

export async function fetchText(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(`v1/${path}`, init).catch((cause: unknown) => {
    throw new UnavailableError("DESK_DOWN", "The Desk does not answer. Check that `covenant serve` is running.", {
      cause,
    });
  });
  if (response.ok) return response.text();
  const { code, message } = checked(api.errorSchema, await response.json(), "The Desk's answer").error;
  throw new RefusedError(code as ErrorCode, message);
}

export const read = async <Schema extends z.ZodType>(
  schema: Schema,
  path: string,
  init?: RequestInit,
): Promise<z.output<Schema>> => checked(schema, JSON.parse(await fetchText(path, init)), "The Desk's answer");

const posting = (body: object, headers = {}): RequestInit => ({
  method: "POST",
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(body),
});

/** Sign-In with Ethereum. The signature opens a session at the Desk, and approves no payment. */
async function signIn(actor: Actor): Promise<string> {
  const { message } = await read(api.challengeSchema, "challenge");
  const signature = await (await actor.wallet()).signMessage({ message });
  return (await read(api.sessionSchema, "sessions", posting({ message, signature }))).token;
}

/** In memory only, so it ends with the tab. */
let session: string | undefined;

/** Posts a change as the owner, signing in first where the session is missing or has ended. */
export function useChange(onDone?: (request: api.DeskRequest) => void) {
  const { actor } = useCast();
  const queries = useQueryClient();
  return useMutation({
    async mutationFn({ path, body = {}, key }: { path: string; body?: object; key?: string }) {
      const headers = () => ({ authorization: `Bearer ${session}`, ...(key && { "idempotency-key": key }) });
      const post = () => read(api.requestSchema, path, posting(body, headers()));
      const afresh = async () => ((session = await signIn(actor!)), post());
      if (!session) return afresh();
      return post().catch((error: unknown) => {
        if (error instanceof RefusedError && error.code === "UNAUTHORIZED") return afresh();
        throw error;
      });
    },
    onSuccess: onDone,
    onSettled: () => queries.invalidateQueries({ queryKey: ["desk"] }),
  });
}

/**
 * A request's events as they happen. The browser reconnects by itself until the request has ended. Its hold may be
 * rejected or paid after that, so the stream is opened again whenever an ended request changes.
 */
export function useTimeline({ id, state, message, stall }: api.DeskRequest): api.DeskEvent[] {
  const ending = api.hasEnded(state) && `${message} ${stall}`;
  const queries = useQueryClient();
  const [events, setEvents] = useState<api.DeskEvent[]>([]);
  useEffect(() => {
    const stream = new EventSource(`v1/requests/${encodeURIComponent(id)}/events`);
    stream.addEventListener("message", ({ data }: MessageEvent<string>) => {
      const event = api.eventSchema.parse(JSON.parse(data));
      setEvents((earlier) => (event.id > earlier.length ? [...earlier, event] : earlier));
      void queries.invalidateQueries({ queryKey: ["desk"] });
      if (!api.isWorking(event.state)) void queries.invalidateQueries({ queryKey: ["status"] });
    });
    return () => stream.close();
  }, [id, ending, queries]);
  return events;
}
