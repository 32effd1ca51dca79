import Papa from "papaparse";
import { zeroAddress, zeroHash } from "viem";
import { describe, expect, it } from "vitest";
import { hashesIn } from "../../src/audit/hashes.ts";
import { readRecord, recordCsv } from "../../src/audit/index.ts";
import { HONEST } from "../../tools/audit/acts/honest.ts";
import { guardian, owner, vendor } from "../../tools/audit/stage.ts";
import { filmed, over } from "./support.ts";

describe("the table", () => {
  const scene = filmed(async (s) => {
    await HONEST["a basket that is partly paid"](s);
    await HONEST["a wrong settle, amended"](s);
    await HONEST["a Vault swap that fails, and one that is unpriced"](s);
    await s.pay(500);
    await s.vaultTrade();
    await s.call(owner, "acknowledge", zeroHash, '",=cmd()\n\u001b[2J');
  });
  const recordOf = async () => {
    const { film } = await scene();
    return over(readRecord, film, [film.answer]);
  };
  const rowsOf = (record) => Papa.parse(recordCsv(record), { header: true, skipEmptyLines: true }).data;

  it("has each movement once, and nothing that was denied, failed or amended", async () => {
    const rows = rowsOf(await recordOf());
    expect(
      rows
        .filter(({ sent }) => sent)
        .map((row) => [row.kind, row.account, row.payee, row.sent, row.sent_token, row.received_token]),
    ).toEqual([
      ["Payment", "vault", vendor, "5", "USDT", ""],
      ["Settled", "wallet", "", "25", "USDT", "NVDAB"],
      ["Trade", "vault", "", "25", "USDT", "NVDAB"],
    ]);
    expect(rows.find(({ payee }) => payee === guardian)).toMatchObject({ usd_asked: "5", sent: "" });
    expect(rows.find(({ reasons }) => reasons === "NotionalExceeded")).toMatchObject({
      outcome: "denied",
      usd_asked: "500",
    });
  });

  it.each(["=cmd()", "+1", "-1", "@SUM(A1)", " =1"])(
    "keeps the symbol %s, and an owner's note, as text",
    async (symbol) => {
      const [record, { usdt }] = [await recordOf(), await scene()];
      const rows = rowsOf({ ...record, tokens: { ...record.tokens, [usdt]: { symbol, decimals: 18 } } });
      expect(rows.find(({ sent }) => sent).sent_token).toBe(`'${symbol}`);
      expect(rows.at(-1).description).toBe(`The owner acknowledged the finding ${zeroHash}: "",=cmd() [2J".`);
    },
  );
});

describe("a file of hashes", () => {
  const [a, b] = ["a", "b"].map((digit) => `0x${digit.repeat(64)}`);

  it.each([
    ["lines", `${a}\n\n  ${b}  `],
    ["Windows lines, in capitals", `${a.toUpperCase()}\r\n${b}\r\n`],
    ["JSON", JSON.stringify([a, b])],
    ["a table with a header", `Hash;From\n"${a}";${zeroAddress}\n"${b}";${zeroAddress}`],
    ["links and comments", `# 0x is how they begin\nhttps://bscscan.com/tx/${a}\nhttps://bscscan.com/tx/${b}#eventlog`],
  ])("may be %s", (_, text) => expect(hashesIn(text, "list")).toEqual([a, b]));

  it.each([a.slice(0, -1), `${a}0`, a.slice(2), a.replace("aa", "ag"), "0xaaaa…aaaa", a.slice(0, 42)])(
    "with %s is refused by line",
    (word) => expect(() => hashesIn(`${b}\n${word}`, "list")).toThrow(/on line 2 of list/),
  );

  it("with none is refused, and not taken to mean all", () =>
    expect(() => hashesIn("Hash\n", "list")).toThrow(/no transaction hash/));
});
