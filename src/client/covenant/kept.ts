import { floorOf, noteWrite } from "../../chain/node.ts";
import { REAL_TRANSPORT, type Transport } from "../../chain/rpc/http.ts";
import { toJson } from "../../core/json.ts";
import { connect, type Connection, type Target } from "./connection.ts";

/** An endpoint that was down on connecting is left out, and is given another chance after this long. */
const SHORT_HANDED_MS = 300_000;

const hasEveryEndpoint = ({ node, deployment }: Connection): boolean =>
  node.chain?.rpcUrls.default.http.length === deployment.rpc.length;

/** Gives one connection for as long as the target stays the same, so that a service keeps what it has learned. */
export function keepConnected(
  targetNow: () => Target | Promise<Target>,
  options: { transport?: Transport } = {},
): () => Promise<Connection> {
  const { now } = options.transport ?? REAL_TRANSPORT;
  let kept: { target: string; until: number; connection: Promise<Connection> } | undefined;
  let last: Connection | undefined;

  async function open(target: Target): Promise<Connection> {
    const connection = await connect(target, options);
    if (last?.chainId === connection.chainId) noteWrite(connection.node, floorOf(last.node));
    return (last = connection);
  }

  return async () => {
    const target = await targetNow();
    if (kept?.target === toJson(target) && now() < kept.until) return kept.connection;
    const opening = { target: toJson(target), until: Infinity, connection: open(target) };
    kept = opening;
    opening.connection.then(
      (connection) => (opening.until = hasEveryEndpoint(connection) ? Infinity : now() + SHORT_HANDED_MS),
      () => (opening.until = 0),
    );
    return opening.connection;
  };
}
