import { existsSync, readFileSync } from "node:fs";
import { getAddress, pad, parseEther, toHex, zeroAddress } from "viem";
import { describe, expect, it } from "vitest";
import { checkTrace } from "../../src/proof/check.ts";
import { parseTrace } from "../../src/proof/trace.ts";
import {
  ACCOUNT,
  batch,
  CODE,
  codeOf,
  frame,
  LANDLORD,
  log,
  logging,
  OTHER_TOKEN,
  policyWith,
  proxyTransfer,
  SHOP,
  STRANGER,
  traceOf,
  transferLog,
  USDC,
} from "./fixtures.ts";

const eventsOf = (root) => traceOf(root).events;
const coins = (amount) => ({ value: toHex(parseEther(amount)) });
const native = (from, to, amount) => ({ kind: "NATIVE", token: zeroAddress, from, to, amount: parseEther(amount) });

const GETH_VECTORS = new URL("../../../shared/data/traces/", import.meta.url);
if (!existsSync(GETH_VECTORS)) console.warn("Skipping go-ethereum's callTracer vectors: their folder is absent.");

describe.skipIf(!existsSync(GETH_VECTORS))("go-ethereum's own callTracer vectors", () => {
  const read = (name) => parseTrace(readFileSync(new URL(`${name}.json`, GETH_VECTORS), "utf8"), { chainId: 1 });

  it("reads a plain transfer", () => {
    const [token, from, to] = [
      "0xf4eced2f682ce333f96f2d8966c613ded8fc95dd",
      "0xd1220a0cf47c7b9be7a2e6ba89f429762e7b9adb",
      "0xdbf03b407c01e7cd3cbea99509d93f8dddc8c6fb",
    ].map((address) => getAddress(address));
    expect(read("simple").events).toEqual([{ kind: "TRANSFER", token, from, to, amount: 10_000_000n }]);
    const policy = policyWith({ asset: token, target_account: to });
    expect(checkTrace(read("simple"), { policy })).toMatchObject({ ok: true, spent: "10000000" });
  });

  it("counts a CALLCODE's value as no movement", () => {
    expect(read("calldata").events).toMatchObject([
      { kind: "NATIVE", amount: parseEther("10") },
      { kind: "DELEGATE", amount: 0n },
    ]);
  });

  it("orders library calls, transfers and an approval", () => {
    const kinds = read("delegatecall").events.map(({ kind }) => kind[0]);
    expect(kinds.join("")).toBe("DDDDDDDTATTDT");
  });

  it("finds nothing in a failed transaction", () => {
    expect(read("tx_failed")).toMatchObject({ events: [], reverted: true });
  });
});

describe("frames", () => {
  it("drops the children of a failed frame, though they show no error", () => {
    const failed = frame("CALL", ACCOUNT, STRANGER, {
      error: "execution reverted",
      calls: [frame("CALL", STRANGER, SHOP, coins("1")), proxyTransfer(5n)],
    });
    const root = batch(failed, frame("CALL", ACCOUNT, LANDLORD, coins("2")));
    expect(eventsOf(root)).toEqual([native(ACCOUNT, LANDLORD, "2")]);
  });

  it("does not count the value that a DELEGATECALL or CALLCODE repeats", () => {
    const calls = [frame("DELEGATECALL", SHOP, CODE, coins("3")), frame("CALLCODE", SHOP, STRANGER, coins("3"))];
    const borrowed = { kind: "DELEGATE", token: zeroAddress, from: SHOP, amount: 0n };
    expect(eventsOf(frame("CALL", ACCOUNT, SHOP, { ...coins("3"), calls }))).toEqual([
      native(ACCOUNT, SHOP, "3"),
      { ...borrowed, to: CODE },
      { ...borrowed, to: STRANGER },
    ]);
  });

  it("counts a funded creation and any self-destruct, and not a failed creation", () => {
    const root = batch(
      frame("CREATE2", ACCOUNT, CODE, coins("1")),
      frame("CREATE", ACCOUNT, SHOP, coins("0")),
      frame("CREATE", ACCOUNT, undefined, { ...coins("1"), error: "out of gas" }),
      frame("SELFDESTRUCT", ACCOUNT, STRANGER),
    );
    expect(eventsOf(root)).toEqual([native(ACCOUNT, CODE, "1"), native(ACCOUNT, STRANGER, "0")]);
  });

  it("skips all beneath a STATICCALL", () => {
    const read = frame("STATICCALL", ACCOUNT, SHOP, { calls: [frame("DELEGATECALL", SHOP, CODE)] });
    expect(eventsOf(batch(read))).toEqual([]);
  });

  it("merges logs and calls by position", () => {
    const logs = [0, 1, 1, 2].map((position, index) => transferLog(USDC, ACCOUNT, SHOP, BigInt(index), position));
    const calls = [10n, 20n].map((amount) => logging(transferLog(USDC, ACCOUNT, SHOP, amount)));
    expect(eventsOf({ ...batch(...calls), logs }).map(({ amount }) => amount)).toEqual([0n, 10n, 1n, 2n, 20n, 3n]);
  });
});

describe("logs", () => {
  const word = pad("0x01");

  it.each([
    ["Transfer(address,address,uint256)", [ACCOUNT, SHOP, word]],
    ["Approval(address,address,uint256)", [ACCOUNT, SHOP, word]],
    ["ApprovalForAll(address,address,bool)", [ACCOUNT, SHOP]],
    ["TransferSingle(address,address,address,uint256,uint256)", [STRANGER, ACCOUNT, SHOP]],
    ["TransferBatch(address,address,address,uint256[],uint256[])", [STRANGER, ACCOUNT, SHOP]],
    ["Withdrawal(address,uint256)", [ACCOUNT]],
    ["Approval(address,address,address,uint160,uint48)", [ACCOUNT, USDC, SHOP]],
    ["Permit(address,address,address,uint160,uint48,uint48)", [ACCOUNT, USDC, SHOP]],
  ])("reads %s as its owner's OTHER event", (signature, indexed) => {
    expect(eventsOf(logging(log(OTHER_TOKEN, signature, indexed)))).toEqual([
      { kind: "OTHER", token: OTHER_TOKEN, from: ACCOUNT, to: zeroAddress, amount: 0n },
    ]);
  });

  it("ignores other logs, and calldata that only looks like a transfer", () => {
    const root = logging(log(USDC, "Deposit(address,uint256)", [ACCOUNT], word), {
      ...log(USDC, "A()", []),
      topics: [],
    });
    expect(eventsOf({ ...root, input: `0xa9059cbb${pad(SHOP).slice(2)}${word.slice(2)}` })).toEqual([]);
  });

  it.each([
    ["no indexed parties", [], `${word}${"0".repeat(128)}`],
    ["no amount", [ACCOUNT, SHOP], "0x"],
    ["two amounts", [ACCOUNT, SHOP], `${word}${word.slice(2)}`],
    ["a sender wider than an address", [`0x01${ACCOUNT.slice(2)}`, SHOP], word],
  ])("refuses a Transfer with %s", (_name, indexed, data) => {
    const root = logging(log(USDC, "Transfer(address,address,uint256)", indexed, data));
    expect(codeOf(() => traceOf(root))).toBe("MALFORMED_LOG");
  });
});

describe("limits and damage", () => {
  const nested = (depth) => {
    const open = `{"type":"CALL","from":"${ACCOUNT}","to":"${SHOP}","calls":[`;
    return open.repeat(depth) + JSON.stringify(logging(transferLog(USDC, ACCOUNT, SHOP, 1n))) + "]}".repeat(depth);
  };
  const read = (text) => parseTrace(text, { chainId: 1 });

  it("takes 64 events and refuses 65", () => {
    const transfers = (count) => logging(...Array(count).fill(transferLog(USDC, ACCOUNT, SHOP, 1n)));
    expect(eventsOf(transfers(64))).toHaveLength(64);
    expect(codeOf(() => traceOf(transfers(65)))).toBe("TRACE_TOO_LONG");
  });

  it("takes calls as deep as the EVM allows, and refuses deeper ones", () => {
    expect(read(nested(1024)).events).toHaveLength(1);
    expect([1026, 100_000].map((depth) => codeOf(() => read(nested(depth))))).toEqual(Array(2).fill("TRACE_TOO_DEEP"));
  });

  it("reads a trace inside its JSON-RPC reply, with null fields and numeric positions", () => {
    const logs = [{ ...transferLog(USDC, ACCOUNT, SHOP, 1n), position: 0 }];
    const result = frame("call", ACCOUNT, USDC, { logs, calls: null, error: null, value: null });
    expect(read(JSON.stringify({ jsonrpc: "2.0", id: 1, result })).events).toEqual(eventsOf(logging(...logs)));
  });

  it.each([
    ["an unknown frame type", batch(frame("AUTHCALL", ACCOUNT, SHOP)), "Frame 2 of the trace needs correcting. type"],
    ["another tracer's output", { gas: 1, structLogs: [] }, "Expected callTracer's frame type"],
    ["a value that is not hexadecimal", frame("CALL", ACCOUNT, SHOP, { value: "12" }), "value"],
    ["a payment to no one", frame("CALL", ACCOUNT, undefined, coins("1")), 'has no "to"'],
    ["a log after calls that are missing", logging(transferLog(USDC, ACCOUNT, SHOP, 1n, 1)), "no position"],
    [
      "a log with no position among calls",
      { ...proxyTransfer(1n), logs: [{ ...transferLog(USDC, ACCOUNT, SHOP, 1n), position: undefined }] },
      "no position",
    ],
  ])("refuses %s", (_name, root, cause) => {
    expect(() => read(JSON.stringify(root))).toThrow(cause);
  });

  it("refuses a file that is cut short", () => {
    expect(codeOf(() => read(nested(1).slice(0, -1)))).toBe("BAD_TRACE");
  });
});
