// Stand-ins for remote endpoints, each in front of one real chain. Waiting on them costs no time.
import { type Address, toHex } from "viem";
import type { Transport } from "../../src/chain/rpc/http.ts";
import { allOrNone, send } from "../../src/client/covenant/connection.ts";
import { grantTerms, issueGrantCall } from "../../src/client/grant/calls.ts";
import type { Sandbox } from "../../src/sandbox/index.ts";

export interface Asked {
  id: number;
  method: string;
  // oxlint-disable-next-line typescript/no-explicit-any
  params: any[];
}

export interface Exchange {
  calls: Asked[];
  /** Milliseconds on the stand-ins' own clock. */
  now: number;
  /** The chain's own reply. `refuse` may give an error for a call, in place of its result. */
  pass: (refuse?: (call: Asked) => { code: number; message: string } | false) => Promise<Response>;
  /** No reply, until the client gives up. */
  hang: () => never;
}

export type Behaviour = (exchange: Exchange) => Response | Promise<Response>;

export const TIMEOUT_MS = 20_000;
export const healthy: Behaviour = ({ pass }) => pass();

/** Endpoints by URL. `requests` has each HTTP request that any of them was sent. */
export function standIns(chain: string, behaviours: Record<string, Behaviour>) {
  let now = 0;
  const requests: { url: string; calls: Asked[] }[] = [];
  const forward = async (call: Asked): Promise<unknown> =>
    (
      await fetch(chain, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(call),
      })
    ).json();
  const transport: Transport = {
    now: () => now,
    sleep: async (ms) => void (now += ms),
    async fetch(url, request) {
      const body: Asked | Asked[] = JSON.parse(request.body as string);
      const calls = [body].flat();
      requests.push({ url, calls });
      return behaviours[url]!({
        calls,
        now,
        async pass(refuse = () => false) {
          const replies = await Promise.all(
            calls.map(async (call) => {
              const error = refuse(call);
              return error ? { id: call.id, error } : forward(call);
            }),
          );
          return Response.json(Array.isArray(body) ? replies : replies[0]);
        },
        hang() {
          now += TIMEOUT_MS;
          throw new DOMException("The operation timed out.", "TimeoutError");
        },
      });
    },
  };
  return {
    rpc: Object.keys(behaviours),
    transport,
    requests,
    /** How many HTTP requests `work` takes. */
    count: async (work: () => Promise<unknown>): Promise<number> => {
      const before = requests.length;
      await work();
      return requests.length - before;
    },
  };
}

const GRANTS_AT_ONCE = 50;

/** Issues root grants to keys that nobody holds, until there are `total`. */
export async function fillGrants(sandbox: Sandbox, total: number): Promise<void> {
  const { connection } = sandbox;
  for (let { grantCount } = await connection.read.status(); grantCount < total; grantCount += GRANTS_AT_ONCE) {
    const calls = Array.from({ length: Math.min(GRANTS_AT_ONCE, total - grantCount) }, (_, index) =>
      issueGrantCall(connection, 0, grantTerms({ key: toHex(0x10000 + grantCount + index, { size: 20 }) as Address })),
    );
    await send(connection, sandbox.as("owner"), allOrNone(connection, calls));
  }
}
