// How much of a relayer's gas each grant may use. A hold costs the mandate nothing, so its limits do not bound this.
import { z } from "zod";
import { type Journal, processJournal, readPage } from "../../chain/journal.ts";
import { chainTime } from "../../chain/node.ts";
import { RefusedError } from "../../core/errors.ts";
import { toJson } from "../../core/json.ts";
import { DAY, isoTime } from "../../core/time.ts";
import type { Connection } from "../covenant/connection.ts";
import { readGrant } from "../grant/grants.ts";

export const GAS_PER_DAY = 250_000_000;

export interface AllowanceOptions {
  /** For each of the owner's grants with all below it, in a UTC day of the chain's. By default 250 million. */
  gasPerDay?: number;
  /** Where the counts are kept. By default they last as long as the process. */
  journal?: Journal;
}

const pageSchema = z.object({ version: z.literal(1), day: z.int(), gas: z.int() });

/** An agent that may delegate could otherwise make itself allowances without end. */
async function rootOf(connection: Connection, id: number): Promise<number> {
  const { parent } = await readGrant(connection, id);
  return parent === 0 ? id : rootOf(connection, parent);
}

/** Counts the most gas that an intent may use, or throws. Gives a function that takes the charge back. */
export async function chargeGas(
  connection: Connection,
  grant: number,
  most: bigint,
  { gasPerDay = GAS_PER_DAY, journal = processJournal }: AllowanceOptions,
): Promise<() => Promise<void>> {
  const { chainId, covenant, node } = connection;
  const [root, now] = await Promise.all([rootOf(connection, grant), chainTime(node)]);
  const day = Math.floor(now / DAY);
  const add = (more: number) =>
    journal.open(`${chainId} ${covenant} ${root} relayed gas`, "", async (page) => {
      const kept = readPage(page, pageSchema);
      const gas = Math.max((kept?.day === day ? kept.gas : 0) + more, 0);
      if (more > 0 && gas > gasPerDay) {
        throw new RefusedError(
          "ALLOWANCE_SPENT",
          `Grant ${root} has too little left of the relayer's ${gasPerDay.toLocaleString("en-US")} gas a day. Wait until ${isoTime((day + 1) * DAY)}, fund the agent's key, or have the operator raise --relay-gas.`,
        );
      }
      page.write(toJson({ version: 1, day, gas }));
    });
  await add(Number(most));
  return () => add(-Number(most));
}
