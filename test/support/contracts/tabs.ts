// Funding tabs, paying from them as a seller would, and closing them.
import { encodeAbiParameters, numberToHex, parseAbiParameters, zeroAddress } from "viem";
import { tabCallTypedData } from "../../../src/core/intent.ts";
import { reasonsIn } from "../../../src/core/reasons.ts";
import { DAY } from "../../../src/core/time.ts";
import { messageOf, SCHEMES } from "../fuzz/moves/transfers.ts";
import { expectAllowed, payment } from "./actions.ts";
import { CHAIN_ID, now } from "./chain.ts";
import { agent, alice, covenant, DOMAIN, freshNonce, router, stranger, usd, usdc } from "./world.ts";

export const funding = (dollars, tab = zeroAddress, changes = {}) => ({ ...payment(dollars, changes), tab });
export const open = async (dollars, options) => (await expectAllowed(funding(dollars), options)).tab;
export const openFor = async (dollars, changes, options) =>
  (await expectAllowed(funding(dollars, zeroAddress, changes), options)).tab;
export const close = (by, tab) => covenant.send(by, "closeTab", tab);

export async function tabOf(tab) {
  const shown = await covenant.read("tabOf", tab);
  return { ...shown, reasons: reasonsIn(shown.reasons) };
}

const TAB_CALL = parseAbiParameters("(uint8, uint256, uint256, uint256, bytes32, address, address, bytes)");

/** A transfer from a tab, as the agent's key signs it and the router sends it. */
export async function transfer(
  from,
  dollars,
  { by = agent, token = usdc, signedFor = from, chainId = CHAIN_ID, ...changes } = {},
) {
  const terms = {
    scheme: "eip3009",
    token: token.address,
    from,
    to: alice,
    amount: usd(dollars),
    value: usd(dollars),
    deadline: BigInt(now() + 30 * DAY),
    nonce: numberToHex(freshNonce(), { size: 32 }),
    spender: router.address,
    facilitator: stranger.address,
    ...changes,
  };
  const { scheme, amount, deadline, nonce, spender, facilitator } = terms;
  const { digest, callWith } = messageOf(terms);
  const signed = await by.signTypedData(
    tabCallTypedData(
      { ...DOMAIN, chainId },
      { tab: signedFor, digest: messageOf({ ...terms, from: signedFor }).digest },
    ),
  );
  const signature = encodeAbiParameters(TAB_CALL, [
    [SCHEMES.indexOf(scheme), amount, 0n, deadline, nonce, spender, facilitator, signed],
  ]);
  return { digest, signature, ...callWith(signature) };
}

export const settles = ({ to, data }) =>
  router.send(stranger, "run", [{ target: to, data }]).then(
    () => true,
    () => false,
  );
export const pays = async (tab, dollars, changes) => settles(await transfer(tab, dollars, changes));
