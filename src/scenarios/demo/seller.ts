// A small x402 seller on loopback. x402's own facilitator checks and settles each payment.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { x402Facilitator } from "@x402/core/facilitator";
import {
  decodePaymentSignatureHeader,
  encodePaymentRequiredHeader,
  encodePaymentResponseHeader,
} from "@x402/core/http";
import type { PaymentRequirements } from "@x402/core/types";
import type { FacilitatorEvmSigner } from "@x402/evm";
import { ExactEvmScheme } from "@x402/evm/exact/facilitator";
import { type Address, encodeFunctionData, parseUnits } from "viem";
import type { Node } from "../../chain/node.ts";
import type { Signer } from "../../chain/signer.ts";
import { transact } from "../../chain/transact.ts";

/** The facilitator's way to the chain. */
function chainFor(node: Node, signer: Signer): FacilitatorEvmSigner {
  const sendTransaction: FacilitatorEvmSigner["sendTransaction"] = async (call) =>
    (await transact(node, signer, call)).transactionHash;
  return {
    getAddresses: () => [signer.address],
    getCode: (account) => node.getCode(account),
    readContract: (call) => node.readContract(call),
    verifyTypedData: (data) => node.verifyTypedData(data as never),
    sendTransaction,
    writeContract: (call) => sendTransaction({ to: call.address, data: encodeFunctionData(call) }),
    waitForTransactionReceipt: ({ hash }) => node.getTransactionReceipt({ hash }),
  };
}

export interface Shop {
  usdc: Address;
  payTo: Address;
  /** By path, the price in dollars and what it buys. */
  goods: Record<string, [string, object]>;
}

export async function startSeller(node: Node, settler: Signer, { usdc, payTo, goods }: Shop) {
  const network = `eip155:${node.chain?.id}` as const;
  const facilitator = new x402Facilitator().register(network, new ExactEvmScheme(chainFor(node, settler)));

  async function answer(url: string, signature?: string): Promise<[number, Record<string, string>, object]> {
    const [price, sold] = goods[url] ?? [];
    if (!price || !sold) return [404, {}, {}];
    const [amount, extra] = [`${parseUnits(price, 6)}`, { name: "USD Coin", version: "2" }];
    const terms: PaymentRequirements = {
      scheme: "exact",
      network,
      asset: usdc,
      amount,
      payTo,
      maxTimeoutSeconds: 300,
      extra,
    };
    const settled = signature ? await facilitator.settle(decodePaymentSignatureHeader(signature), terms) : undefined;
    if (settled?.success) return [200, { "payment-response": encodePaymentResponseHeader(settled) }, sold];
    const demand = { x402Version: 2, error: settled?.errorReason, resource: { url }, accepts: [terms] };
    return [402, { "payment-required": encodePaymentRequiredHeader(demand) }, {}];
  }

  const server = createServer(({ url = "", headers }, response) => {
    answer(url, headers["payment-signature"]?.toString()).then(
      ([status, added, body]) =>
        response.writeHead(status, { ...added, "content-type": "application/json" }).end(JSON.stringify(body)),
      () => response.writeHead(400).end(),
    );
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
