import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { previewPayment } from "../../src/client/intent/send.ts";
import { currentMandate } from "../../src/client/mandate/current.ts";
import { readState } from "../../src/client/covenant/state.ts";
import { deploymentSchema } from "../../src/core/deployment.ts";
import { readJson } from "../../src/files/index.ts";
import { mandateFileSchema } from "../../src/mandate/file.ts";
import { proposeRewording } from "../../src/mandate/reword.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { addressOf, NOW } from "./support.ts";

const SAMPLE = fileURLToPath(new URL("../samples/mandate-v1.json", import.meta.url));
const sandbox = useSandbox();

const inForce = async () => currentMandate(sandbox.connection, await readState(sandbox.connection));

function saved(name, content) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}

describe("compile and apply", () => {
  test("English becomes the mandate in force, once the owner says yes", async () => {
    const text = "Apple and Nvidia, pay printer, up to 2,750.50 USDT a day, $25 per action, for 10 days";
    const before = await inForce();
    const compiled = await sandbox.cli(["mandate", "compile", text, "--payee", `printer=${addressOf(7)}`, "--json"]);
    expect(compiled.json).toMatchObject({
      mandate: { limits: { perDayUsd: "2750.5", expires: expect.stringMatching(/^2026-12-11T/) } },
      readback: expect.stringContaining("at most $2,750.50"),
      defaults: expect.arrayContaining([expect.objectContaining({ field: "trading.provider", value: "bstock" })]),
      worstCase: { perDayUsd: "2750.5" },
      transactions: [{ role: "governor", to: sandbox.deployment.covenant }],
    });

    const file = saved("compiled.json", compiled.stdout);
    const declined = await sandbox.cli(["mandate", "apply", file]);
    expect([declined.status, await inForce()]).toEqual([2, before]);
    expect(declined.stderr).toContain("Per day: from $500 to $2,750.50 (looser)");

    expect((await sandbox.cli(["mandate", "apply", file], { input: "y\n" })).status).toBe(0);
    const { limits, trading } = compiled.json.mandate;
    expect(await inForce()).toMatchObject({
      limits,
      trading,
      stablecoins: before.stablecoins,
      routers: before.routers,
    });
    const connection = { ...sandbox.connection, deployment: readJson(sandbox.file, deploymentSchema) };
    const preview = (payee) =>
      previewPayment(connection, connection.deployment.accounts.agent, { payouts: [{ payee, usd: "25" }] });
    expect(await preview("printer")).toMatchObject({ outcome: "allowed" });
    expect(await preview("vendor-01")).toMatchObject({ reasons: ["PayeeNotAllowed"] });
  });

  test("--unsigned sends nothing, and its transaction sets the sample mandate", async () => {
    const before = await inForce();
    const { json: printed } = await sandbox.cli(["mandate", "apply", SAMPLE, "--unsigned", "--json"]);
    expect(await inForce()).toEqual(before);
    const [{ to, data }] = printed.transactions;
    await send(sandbox.connection, sandbox.as("owner"), { to, data });
    const { limits, trading } = readJson(SAMPLE, mandateFileSchema);
    expect(await inForce()).toMatchObject({ limits, trading });
  });

  test("a token that the deployment lacks gives a mandate, no transaction and the reason", async () => {
    const { status, json: compiled } = await sandbox.cli(["mandate", "compile", "NVDA from Ondo", "--json"]);
    expect([status, compiled.mandate.trading.provider, compiled.transactions]).toEqual([0, "ondo", []]);
    expect(compiled.notes.at(-1)).toContain('No token is called "NVDAon"');
  });

  test("it compiles a file from Notepad with no deployment", async () => {
    const cwd = scratchFolder();
    const file = saved("mandate.txt", "\uFEFF• Only NVDA\r\n• Don’t spend more than $75\u00A0a day\r\n\r\n");
    const { status, stdout } = await covenant(["mandate", "compile", "--file", file, "--out", "m.json"], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringContaining("Per action: $75")]);
    expect(stdout).not.toContain("Changes");
    expect(readJson(join(cwd, "m.json"), mandateFileSchema).limits.perDayUsd).toBe("75");
    expect(existsSync(join(cwd, ".covenant"))).toBe(false);
  });

  test("the sample of format 2 is applied whole, and only once", async () => {
    const file = SAMPLE.replace("v1", "v2");
    const apply = async () => (await sandbox.cli(["mandate", "apply", file, "--yes", "--json"])).json.txs.length;
    expect([await apply(), await apply()]).toEqual([1, 0]);
    const { agents: _agents, budgets, ...rest } = readJson(file, mandateFileSchema);
    expect(await inForce()).toMatchObject({ ...rest, budgets: budgets.toReversed() });
  });

  test("a mandate file reads the same however an editor saved it", () => {
    const clean = readFileSync(SAMPLE, "utf8");
    const edited =
      `\uFEFF// mine\n${clean.replace(/\n}/, ",\n}").replace("bstock", "bStock").replace("T15:00:00Z", " 16:00:00+0100")}`.replaceAll(
        "\n",
        "\r\n",
      );
    expect(readJson(saved("edited.json", edited), mandateFileSchema)).toEqual(readJson(SAMPLE, mandateFileSchema));
    const misspelt = saved("misspelt.json", clean.replace("approvalAboveUsd", "approveAboveUsd"));
    expect(() => readJson(misspelt, mandateFileSchema)).toThrow(/approveAboveUsd/);
  });
});

describe("amend and show", () => {
  test("an amendment changes only what it says, and what is shown compiles to what is in force", async () => {
    const before = await readState(sandbox.connection);
    const amend = (...words) => sandbox.cli(["mandate", "amend", ...words, "--json"]);
    const added = await amend("Also pay Vercel", "--payee", `Vercel=${addressOf(7)}`, "--yes");
    expect(added.json.changes.map(({ text }) => text)).toEqual([`Payees: adds Vercel (${addressOf(7)}) (looser)`]);
    expect(await readState(sandbox.connection)).toMatchObject({ terms: before.terms, grantCount: 2 });

    const flags = ["--agent", `ops-bot=${addressOf(8)}`, "--zone", "asia/tokyo"];
    const text = "Vercel $20 a month. ops-bot can spend $9 a week.";
    const applied = await sandbox.cli(["mandate", "amend", text, ...flags], { input: "y\n" });
    expect([applied.status, await inForce()]).toMatchObject([0, { zone: "Asia/Tokyo", budgets: [{ usd: "20" }] }]);

    const { stdout: shown } = await sandbox.cli(["mandate", "show"]);
    expect(shown).toContain(addressOf(8));
    const again = await sandbox.cli(["mandate", "compile", shown, "--json"]);
    expect(again.json).toMatchObject({ changes: [], transactions: [], mandate: { agents: { length: 3 } } });
  });

  test("a governor without the owner's key applies a file, and leaves its new names to the owner", async () => {
    const { connection } = sandbox;
    const governor = sandbox.as("council-1");
    await send(connection, sandbox.as("owner"), covenantCall(connection, "proposeGovernor", [governor.address]));
    await send(connection, governor, covenantCall(connection, "acceptGovernor", []));
    const mandate = await inForce();
    mandate.payments.payees.push({ name: "Vercel", address: addressOf(7) });
    const file = saved("more.json", JSON.stringify(mandate));
    const { json: result } = await sandbox.cli(["mandate", "apply", file, "--as", "council-1", "--yes", "--json"]);
    expect([result.txs.length, result.notes.at(-1)]).toEqual([1, expect.stringMatching(/^Left for the owner.*Vercel/)]);
    expect(readJson(sandbox.file, deploymentSchema).payees.Vercel).toBe(addressOf(7));
  });
});

describe("a model's rewording", () => {
  const TEXT = "Nvidia, and go easy: 20 smackers a go";

  test("is shown beside the refusal, and nothing is saved", async () => {
    // A local stand-in for the Messages API.
    const asked = [];
    const api = createServer(async (request, response) => {
      asked.push({ key: request.headers.authorization, ...(await json(request)) });
      const reply = { stop_reason: "end_turn", content: [{ type: "text", text: "trade NVDA; $20 per action" }] };
      response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
    });
    await once(api.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => api.close());

    const cwd = scratchFolder();
    const env = { ANTHROPIC_API_KEY: "test-key", ANTHROPIC_BASE_URL: `http://127.0.0.1:${api.address().port}` };
    const result = await covenant(["mandate", "compile", TEXT, "--out", "m.json", "--json"], { cwd, env });
    expect([result.status, result.json]).toMatchObject([
      2,
      { error: { code: "MANDATE_NOT_UNDERSTOOD" }, proposal: { mandate: { limits: { perActionUsd: "20" } } } },
    ]);
    expect(asked).toMatchObject([{ key: "Bearer test-key", messages: [{ content: TEXT }] }]);
    expect(existsSync(join(cwd, "m.json"))).toBe(false);
  });

  test.each(["trade NVDA", "trade NVDA; $200 per action", "trade NVDA; $20 a smacker", "CANNOT"])(
    "%j is no proposal",
    async (reply) => expect(await proposeRewording(TEXT, { now: NOW }, async () => reply)).toBeNull(),
  );
});
