import { type ChildProcess, fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { extname } from "node:path";
import type { Connection } from "../../src/index.ts";
import { type Deployment, type ErrorCode, InputError, UnavailableError } from "../../src/core/index.ts";
import {
  createGuard,
  deskChainOf,
  type Guard,
  type OffersSource,
  readMarket,
  remoteGuard,
} from "../../src/desk/index.ts";
import { signerFor } from "./signers.ts";

/** Sent over a pipe, because an endpoint's URL can hold a key and a command line is public. */
export type GuardOrders = { deployment: Deployment; offers: OffersSource; token: string };
export type GuardReply = { url: string } | { code: ErrorCode; message: string };

export interface RunningGuard extends Guard {
  stop(): Promise<void>;
}

const PROGRAM = new URL(`desk-guard-process${extname(import.meta.url)}`, import.meta.url);

/** A Guard in this process. With no key it still assesses, which is all that a mandate with no Guard needs. */
export async function ownGuard(connection: Connection, offers: OffersSource): Promise<Guard> {
  const key = await signerFor(connection, "guard").catch((error: unknown) => {
    if (error instanceof InputError && error.code === "NO_KEY") return undefined;
    throw error;
  });
  return createGuard(await readMarket(offers), deskChainOf(connection), key);
}

async function guardIn(child: ChildProcess, orders: GuardOrders): Promise<Guard> {
  child.send(orders, () => {});
  const [reply] = (await Promise.race([once(child, "message"), once(child, "exit").then(() => [])])) as [GuardReply?];
  if (reply && "url" in reply) return remoteGuard(reply.url, orders.token);
  child.kill();
  throw new UnavailableError(
    reply?.code ?? "GUARD_UNAVAILABLE",
    `The Guard did not start. ${reply?.message ?? "Try again."}`,
  );
}

/** Starts a Guard as a child process, and again at the next call if that one dies. */
export async function startGuard(
  deployment: Deployment,
  offers: OffersSource,
  env = process.env,
): Promise<RunningGuard> {
  const orders = { deployment, offers, token: randomBytes(32).toString("hex") };
  let running: { child: ChildProcess; guard: Promise<Guard> } | undefined;

  function current(): Promise<Guard> {
    if (!running) {
      const child = fork(PROGRAM, { env, execArgv: [], stdio: ["inherit", "ignore", "inherit", "ipc"] });
      child.once("exit", () => (running = undefined));
      running = { child, guard: guardIn(child, orders) };
    }
    return running.guard;
  }

  await current();
  return {
    assess: async (ids, found) => (await current()).assess(ids, found),
    checkBasket: async (basket) => (await current()).checkBasket(basket),
    signBasket: async (basket) => (await current()).signBasket(basket),
    async stop() {
      if (running?.child.kill()) await once(running.child, "exit");
    },
  };
}

/** With no environment, so that a Guard key of the user's is not taken for the sandbox's. */
export const startSandboxGuard = (deployment: Deployment, offers: OffersSource): Promise<RunningGuard> =>
  startGuard(deployment, offers, {});
