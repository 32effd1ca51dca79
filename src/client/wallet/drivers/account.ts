import { type Address, erc20Abi } from "viem";
import type { Signer } from "../../../chain/signer.ts";
import { callOf } from "../../../chain/transact.ts";
import { sameAddress } from "../../../core/address.ts";
import { expiryOf } from "../commits.ts";
import type { Connection } from "../../covenant/connection.ts";
import { pancakeSwap, type Venue } from "../../intent/pancake.ts";
import type { WalletDriver } from "./driver.ts";

/** A plain key that swaps at the commit's router. It keeps no notes: its nonce tells how far it got. */
export const accountDriver = ({ node }: Connection, signer: Signer, venue: Venue = pancakeSwap): WalletDriver => ({
  address: signer.address,
  send: (call) => signer.send(call),
  signTypedData: (data) => signer.signTypedData(data),
  route: (request) => Promise.resolve({ ...request, venue }),

  async nextMove({ commit, now, sent }) {
    const { tokenIn, router, amountIn, minOut } = commit.intent;
    const hasCalled = (contract: Address) => sent.some(({ to }) => to && sameAddress(to, contract));
    if (now >= expiryOf(commit)) return { kind: "lapse", cause: "The commit expired before the swap was made." };
    if (hasCalled(router)) return { kind: "cancel", cause: "The swap was mined and failed." };

    const allowance = await node.readContract({
      address: tokenIn,
      abi: erc20Abi,
      functionName: "allowance",
      args: [signer.address, router],
    });
    if (allowance < amountIn) {
      if (hasCalled(tokenIn)) return { kind: "cancel", cause: "The token did not approve the router." };
      return { kind: "send", call: callOf(tokenIn, erc20Abi, "approve", [router, amountIn]) };
    }
    const route = await venue(node, commit.intent);
    // The router's deadline is inclusive, and the commit's is not.
    const data = route.callFor({ minOut, recipient: signer.address, deadline: expiryOf(commit) - 1 });
    return { kind: "send", call: { to: router, data } };
  },
});
