// A journal cannot be listed, so one page names the requests that are under way. Nothing rests on it but `status`.
import { z } from "zod";
import { type Journal, processJournal, readHint } from "../../chain/journal.ts";
import { toJson } from "../../core/json.ts";
import { addressSchema } from "../../core/schemas.ts";
import type { Connection } from "../covenant/connection.ts";

const unfinishedSchema = z.object({
  /** Such as "payment", "trade", "deposit" or "withdrawal". */
  kind: z.string(),
  request: z.unknown(),
  id: z.string().optional(),
  by: addressSchema,
  /** When it was first offered, by the sending machine's clock. */
  since: z.string(),
});
const pageSchema = z.object({ version: z.literal(1), requests: z.record(z.string(), unfinishedSchema) });

/** A request that may have been sent, and whose outcome nobody has been told. */
export type Unfinished = z.output<typeof unfinishedSchema>;

const keyOf = ({ chainId, covenant }: Connection): string => `${chainId} ${covenant} unfinished`;

export const listUnfinished = (
  connection: Connection,
  { journal = processJournal }: { journal?: Journal } = {},
): Promise<Unfinished[]> =>
  journal.open(keyOf(connection), "", async (page) => Object.values(readHint(page, pageSchema)?.requests ?? {}));

/** With no request, takes the name off the list. */
export const markUnfinished = (
  connection: Connection,
  journal: Journal,
  name: string,
  request?: Omit<Unfinished, "since">,
): Promise<void> =>
  journal.open(keyOf(connection), "", async (page) => {
    const { [name]: last, ...requests } = readHint(page, pageSchema)?.requests ?? {};
    if (request) requests[name] = { ...request, since: last?.since ?? `${new Date().toISOString().slice(0, 19)}Z` };
    if (Object.keys(requests).length === 0) page.clear();
    else page.write(toJson({ version: 1, requests }));
  });
