import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { getAddress, pad, toEventSelector, toHex } from "viem";
import { normalise } from "../../src/proof/trace.ts";

export const address = (byte) => getAddress(`0x${byte.repeat(20)}`);

export const [ACCOUNT, SHOP, LANDLORD, STRANGER, CODE, OTHER_TOKEN] = ["aa", "bb", "cc", "dd", "ee", "12"].map(address);
/** On chain 1. */
export const USDC = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48";
export const TX = pad("0x01");

export const samplePath = (name) => fileURLToPath(new URL(`../samples/${name}`, import.meta.url));
export const sample = (name) => readFileSync(samplePath(name), "utf8");

export const policyWith = (spend = {}, rules = {}) => ({
  spend: { asset: "USDC", max_amount: "100000000", target_account: SHOP, ...spend },
  call_rules: { delegatecall: "deny", ...rules },
});

// Frames and logs in the shape that geth's callTracer documents.
export const frame = (type, from, to, more = {}) => ({ type, from, to, gas: "0x0", input: "0x", ...more });

export const log = (emitter, signature, indexed, data = "0x", position = 0) => ({
  address: emitter,
  topics: [toEventSelector(signature), ...indexed.map((topic) => pad(topic))],
  data,
  position: toHex(position),
});

const erc20Log =
  (name) =>
  (token, from, to, amount, position = 0) =>
    log(token, `${name}(address,address,uint256)`, [from, to], toHex(amount, { size: 32 }), position);
export const transferLog = erc20Log("Transfer");
export const approvalLog = erc20Log("Approval");

/** A transfer as a proxy token makes it: the log sits in a DELEGATECALL. */
export const proxyTransfer = (amount, to = SHOP) =>
  frame("CALL", ACCOUNT, USDC, {
    calls: [frame("DELEGATECALL", USDC, CODE, { logs: [transferLog(USDC, ACCOUNT, to, amount)] })],
  });

export const batch = (...calls) => frame("CALL", ACCOUNT, ACCOUNT, { calls });
export const logging = (...logs) => frame("CALL", ACCOUNT, OTHER_TOKEN, { logs });

export const traceOf = (root, source = {}) => normalise(root, { chainId: 1, kind: "tx", hash: TX, ...source });

export function codeOf(run) {
  try {
    run();
  } catch (error) {
    return error.code;
  }
  return "nothing was thrown";
}
