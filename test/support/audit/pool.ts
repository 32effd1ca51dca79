import { Pool } from "../../../src/audit/read/rpc/pool.ts";
import { Reader } from "../../../src/audit/read/rpc/reader.ts";
import { networkOf } from "./proxy.ts";

export function poolOf(...nodes) {
  const network = networkOf(...nodes);
  const pool = new Pool(network.rpc, network.transport);
  return { pool, network, reader: new Reader(pool), endpoint: pool.endpoints[0], now: network.transport.now };
}

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
