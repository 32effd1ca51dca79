// Counts each wallet's nonces. Once all are accounted for, no transaction of the wallet's is unseen, logs or no logs.
import { Authorization as SetCode, Secp256k1 } from "ox";
import { type Address, getAddress } from "viem";
import { plural } from "../../core/text.ts";
import type { Tenure } from "./history.ts";
import type { Inquiry, Seen } from "./inquiry.ts";
import { blockOf, byPosition, countBefore, endOf } from "../read/recorded.ts";
import type { Authorization } from "../read/rpc/shapes.ts";

/** A moment at which the wallet's nonce is known: `before` it, and `after` it. */
interface Mark {
  position: bigint;
  before: number;
  after: number;
  /** Set where the mark is an EIP-7702 authorization, which uses a nonce only if it is the next one. */
  authorizes?: { seen: Seen; code: Address };
}

/** Each signature has a twin with `s` above this, which anyone can make and which chain and contract both refuse. */
export const HALF_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n;

export function authorityOf(
  { r, s, yParity, chainId, ...fields }: Authorization,
  onChain: number,
): Address | undefined {
  if ((chainId !== 0n && chainId !== BigInt(onChain)) || s > HALF_ORDER) return undefined;
  try {
    const payload = SetCode.getSignPayload({ ...fields, chainId: Number(chainId) });
    return getAddress(Secp256k1.recoverAddress({ payload, signature: { r, s, yParity } }));
  } catch {
    return undefined;
  }
}

function marksOf({ seen: all, evidence }: Inquiry, wallet: Address): Mark[] {
  const marks: Mark[] = [];
  for (const seen of all) {
    const { position, transaction } = seen;
    if (transaction.from === wallet) marks.push({ position, before: transaction.nonce, after: transaction.nonce + 1 });
    for (const authorization of transaction.authorizationList ?? []) {
      if (authorityOf(authorization, evidence.chainId) !== wallet) continue;
      const nonce = Number(authorization.nonce);
      marks.push({ position, before: nonce, after: nonce + 1, authorizes: { seen, code: authorization.address } });
    }
  }
  for (const { block, nonces } of evidence.readings) {
    const nonce = nonces[wallet];
    if (nonce !== undefined) marks.push({ position: endOf(block), before: nonce, after: nonce });
  }
  return marks.sort(byPosition);
}

/** Whether every nonce that the wallet used while it was enrolled belongs to a known transaction. */
function closes(inquiry: Inquiry, { wallet, start, end }: Tenure, marks: Mark[]): boolean {
  const { draft, leads, evidence, history } = inquiry;
  const lastBlock = end?.block ?? evidence.pin.block;
  const acceptance = inquiry.lookUp(start.tx, start.block, false);
  if (acceptance?.transaction.from !== wallet || acceptance.transaction.blockNumber !== start.block) {
    draft.gap("history", start.block, lastBlock, `The nonce with which ${wallet} accepted its enrolment is not known.`);
    return false;
  }

  const isAcceptance = ({ transaction }: Seen) =>
    transaction.from === wallet && history.tenures.some((one) => one.start.tx === transaction.hash);

  let isClosed = true;
  let [next, fromBlock] = [acceptance.transaction.nonce, start.block];
  for (let index = countBefore(marks, acceptance.position); index < marks.length; index += 1) {
    const { position, before, after, authorizes } = marks[index] as Mark;
    const toBlock = blockOf(position);
    // The chain ignores an authorization whose nonce is used, so one that comes after the release proves nothing.
    if (authorizes && (before !== next || position >= (end?.position ?? Infinity))) continue;
    // After its release a wallet may do as it likes. Its nonce at that moment can tell, or its next transaction.
    if (before !== next && toBlock > lastBlock) {
      leads.holes.push({ wallet, first: next, last: next, fromBlock, toBlock });
      break;
    }
    if (before !== next) {
      isClosed = false;
      const count = `${plural(before - next, "transaction")} of the wallet's, from nonce ${next} on,`;
      if (before < next) draft.gap("state", fromBlock, toBlock, `The wallet's nonce reads ${before} after ${next}.`);
      else draft.gap("search", fromBlock, toBlock, `${count} could not be found.`);
      if (before > next) leads.holes.push({ wallet, first: next, last: before - 1, fromBlock, toBlock });
    }
    if (position >= (end?.position ?? endOf(lastBlock))) return isClosed;
    // The contract saw no code at an acceptance, so an authorization there only took old code away.
    if (authorizes && !isAcceptance(authorizes.seen)) {
      // It did not apply if a transaction that is not yet known took its nonce first.
      leads.holes.push({ wallet, first: next, last: next, fromBlock, toBlock });
      const message = `The wallet signed itself over to the code at ${authorizes.code} (EIP-7702), which can move its money.`;
      const { hash: tx, blockNumber: block } = authorizes.seen.transaction;
      draft.find({ kind: "WALLET_HAS_CODE", tx, block, message });
    }
    [next, fromBlock] = [after, toBlock];
  }

  // A nonce that has not moved since the release is enough, and needs no old state.
  if (end) leads.nonces.push({ wallet, ...evidence.pin }, { wallet, block: end.block, time: end.time });
  draft.gap(
    end ? "search" : "state",
    fromBlock,
    lastBlock,
    `The nonce of ${wallet} in block ${lastBlock} is not known.`,
  );
  return false;
}

/** The wallets that have a transaction unaccounted for. */
export function countNonces(inquiry: Inquiry): Set<Address> {
  const [marks, open] = [new Map<Address, Mark[]>(), new Set<Address>()];
  for (const tenure of inquiry.history.tenures) {
    const { wallet } = tenure;
    const ofWallet = marks.get(wallet) ?? marksOf(inquiry, wallet);
    marks.set(wallet, ofWallet);
    if (!closes(inquiry, tenure, ofWallet)) open.add(wallet);
  }
  return open;
}
