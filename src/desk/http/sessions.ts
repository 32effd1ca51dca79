import { randomBytes } from "node:crypto";
import type { Address, Hex } from "viem";
import { createSiweMessage } from "viem/siwe";
import { rethrowExplained } from "../../chain/failures.ts";
import type { Connection } from "../../client/covenant/connection.ts";
import { RefusedError } from "../../core/errors.ts";
import { HOUR, MINUTE } from "../../core/time.ts";

const CHALLENGE_SECONDS = 5 * MINUTE;
const SESSION_SECONDS = HOUR;

const random = (): string => randomBytes(24).toString("hex");

/** Values that are forgotten after `seconds`. All last as long, so the oldest is always first. */
function expiring(seconds: number) {
  const entries = new Map<string, { owner: Address; until: number }>();
  const sweep = () => {
    for (const [key, { until }] of entries) {
      if (until > performance.now()) break;
      entries.delete(key);
    }
    return entries;
  };
  return {
    add: (key: string, owner: Address) => sweep().set(key, { owner, until: performance.now() + seconds * 1000 }),
    ownerOf: (key: string) => sweep().get(key)?.owner,
    take: (key: string) => sweep().delete(key),
  };
}

/** Sign-In with Ethereum (EIP-4361) for the owner. A challenge is good once, and a session ends if the owner changes. */
export function createSessions({ chainId, covenant, node, read }: Connection) {
  const [challenges, sessions] = [expiring(CHALLENGE_SECONDS), expiring(SESSION_SECONDS)];
  const currentOwner = () => read.owner().catch(rethrowExplained);

  return {
    async challenge(url: URL) {
      const owner = await currentOwner();
      const statement = `Act as the owner at the Procurement Desk of Covenant ${covenant}. This approves no payment.`;
      const message = createSiweMessage({
        address: owner,
        chainId,
        domain: url.host,
        uri: url.origin,
        nonce: random(),
        statement,
        version: "1",
      });
      challenges.add(message, owner);
      return { message, owner };
    },

    async signIn(message: string, signature: Hex) {
      const owner = challenges.ownerOf(message);
      if (
        !owner ||
        !challenges.take(message) ||
        !(await node.verifyMessage({ address: owner, message, signature }).catch(() => false))
      ) {
        throw new RefusedError(
          "UNAUTHORIZED",
          "That is not the owner's signature on a fresh challenge. Get another from /v1/challenge.",
        );
      }
      const token = random();
      sessions.add(token, owner);
      return { token, expiresInSeconds: SESSION_SECONDS };
    },

    async isOwner(token: string): Promise<boolean> {
      const owner = sessions.ownerOf(token);
      return owner !== undefined && owner === (await currentOwner());
    },
  };
}
