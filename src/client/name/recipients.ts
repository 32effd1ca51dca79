// Addresses that money must not be sent to, though the contracts would send it.
import { type Address, erc20Abi, zeroAddress } from "viem";
import { rethrowExplained } from "../../chain/failures.ts";
import type { Node } from "../../chain/node.ts";
import { unlessReverted } from "../../chain/reverts.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";

const BURN_ADDRESS = "0x000000000000000000000000000000000000dEaD";

interface Site {
  node: Node;
  deployment: Pick<Deployment, "tokens" | "router"> & { oracle?: Address };
}

interface Known {
  tokens: readonly { address: Address; symbol: string }[];
  mandate: { payees: readonly Address[]; routers: readonly Address[] };
}

function knownAs({ deployment }: Site, { tokens, mandate }: Known, address: Address): string | undefined {
  const [symbol = tokens.find((token) => token.address === address)?.symbol] =
    Object.entries(deployment.tokens).find(([, token]) => token === address) ?? [];
  if (symbol !== undefined) return `the address of the token ${printable(symbol)} itself`;
  if ([deployment.router, ...mandate.routers].includes(address)) return "a router";
  if (address === deployment.oracle && address !== zeroAddress) return "the Oracle";
  return address === BURN_ADDRESS ? "the burn address" : undefined;
}

async function isToken(node: Node, address: Address): Promise<boolean> {
  if (!(await node.getCode({ address }).catch(rethrowExplained))) return false;
  const ask = (functionName: "decimals" | "totalSupply") => node.readContract({ address, abi: erc20Abi, functionName });
  return Boolean(await unlessReverted(Promise.all([ask("decimals"), ask("totalSupply")])));
}

/**
 * Refuses a recipient from which nothing can come back: any token's own address, a router, the Oracle. A listed payee
 * was looked at when it was listed, and so costs no request.
 */
export async function checkRecipients(site: Site, known: Known, recipients: readonly Address[]): Promise<void> {
  const check = async (address: Address) => {
    const isListed = known.mandate.payees.includes(address);
    const what =
      knownAs(site, known, address) ?? (!isListed && (await isToken(site.node, address)) && "a token itself");
    if (!what) return;
    throw new InputError(
      "BAD_RECIPIENT",
      `${address} is ${what}, and money sent there is lost. Give the address of the recipient's wallet.`,
    );
  };
  await Promise.all([...new Set(recipients)].map(check));
}
