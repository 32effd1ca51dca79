// An intent's EIP-712 hash, with the hashes of the types worked out once. viem's way took a third of a run.
import { domainSeparator, type Hex, keccak256, stringToBytes } from "viem";
import { type Domain, formOf, type Intent, isPayment } from "../../../src/core/intent.ts";

type Word = Hex | bigint | number | boolean;

const digitsOf = (word: Word): string =>
  (typeof word === "string" ? word.slice(2) : BigInt(word).toString(16)).padStart(64, "0");
const hashDigits = (digits: string): Hex => keccak256(Buffer.from(digits, "hex"));
const hashWords = (...words: Word[]): Hex => hashDigits(words.map(digitsOf).join(""));

function struct(...types: string[]): (...words: Word[]) => Hex {
  const typeHash = keccak256(stringToBytes(types.join("")));
  return (...words) => hashWords(typeHash, ...words);
}

const HEADER = "Header(uint32 grant,uint32 nonce,uint32 deadline,uint32 mandateVersion,bytes32 evidence)";
const PAYOUT = "Payout(address payee,uint256 amount)";
const ofHeader = struct(HEADER);
const ofPayout = struct(PAYOUT);
const PAYMENT = "Payment(Header header,address token,Payout[] payouts)";
const ofPayment = struct(PAYMENT, HEADER, PAYOUT);
const ofReferenced = struct("ReferencedPayment(Payment payment,string ref,string memo)", HEADER, PAYMENT, PAYOUT);
const ofTabPayment = struct("TabPayment(Payment payment,address tab)", HEADER, PAYMENT, PAYOUT);
const ofTrade = struct(
  "Trade(Header header,bool fromWallet,address tokenIn,address tokenOut,uint256 amountIn,uint256 quotedOut,",
  "uint256 minOut,address router,uint32 gasFloor,bytes routerCall)",
  HEADER,
);

function ofIntent(intent: Intent): Hex {
  const { grant, nonce, deadline, mandateVersion, evidence } = intent.header;
  const header = ofHeader(grant, nonce, deadline, mandateVersion, evidence);
  if (isPayment(intent)) {
    const payouts = intent.payouts.map(({ payee, amount }) => ofPayout(payee, amount));
    const payment = ofPayment(header, intent.token, hashWords(...payouts));
    if (intent.tab !== undefined) return ofTabPayment(payment, intent.tab);
    const texts = [intent.ref, intent.memo].map((text = "") => keccak256(stringToBytes(text)));
    return formOf(intent).type === "Payment" ? payment : ofReferenced(payment, ...texts);
  }
  const { fromWallet, tokenIn, tokenOut, amountIn, quotedOut, minOut, router, gasFloor } = intent;
  const call = hashDigits(intent.routerCall.slice(2));
  return ofTrade(header, fromWallet, tokenIn, tokenOut, amountIn, quotedOut, minOut, router, gasFloor, call);
}

export function hasherFor({ chainId, covenant }: Domain): (intent: Intent) => Hex {
  const domain = domainSeparator({ domain: { name: "Covenant", version: "1", chainId, verifyingContract: covenant } });
  return (intent) => hashDigits(`1901${digitsOf(domain)}${digitsOf(ofIntent(intent))}`);
}
