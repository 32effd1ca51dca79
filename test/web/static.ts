// The build as plain files under a sub-path, with no server of ours behind it.
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { afterAll, beforeAll, expect, it } from "vitest";
import { exportBundle } from "../../src/audit/index.ts";
import { seal, unseal } from "../../src/audit/read/evidence.ts";
import { Vault } from "../../src/browser.ts";
import { StandInToken } from "../../src/chain/generated/StandInToken.ts";
import { callOf, deployContract } from "../../src/chain/transact.ts";
import { send } from "../../src/client/covenant/connection.ts";
import { registerIdentity } from "../../src/client/covenant/identity.ts";
import { classifyCall } from "../../src/client/mandate/current.ts";
import { mintCall } from "../../src/sandbox/stand-ins.ts";
import { registerOnSandbox } from "../chains/registry.ts";
import { sample } from "../proof/fixtures.ts";
import { version1World } from "../support/version1.ts";
import { button, card, expectAccessible, expectText, goTo, jsonFile } from "./browser.ts";
import { bypass, payAs } from "./story.ts";

export function staticSite(sandbox, browser) {
  let host, site;
  beforeAll(async () => {
    const files = new Hono().use(serveStatic({ root: dirname(browser.folder) }));
    host = serve({ fetch: files.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
    await once(host, "listening");
    site = `http://127.0.0.1:${host.address().port}/app/`;
  });
  afterAll(() => host?.close());

  const link = (contract = sandbox.deployment.covenant) => `${site}?rpc=${sandbox.url}&contract=${contract}`;
  const bundle = async () => (await exportBundle(sandbox.deployment, { names: sandbox.deployment })).text;
  function resealed(text, edit) {
    const { evidence } = unseal("covenant-bundle", JSON.parse(text));
    edit(evidence);
    return seal("covenant-bundle", evidence);
  }
  const drop = (scope, ...files) => scope.locator("input[type=file]").setInputFiles(files);

  it("reads a deployment from ?rpc= and ?contract=, and audits it", async () => {
    const { page } = browser;
    await page.goto(link(sandbox.deployment.covenant.toLowerCase()));
    await expectText(card(page, "Balances"), "9,877.5");
    await expectText(page.getByLabel("Source"), sandbox.url);
    await goTo(page, "Inbox");
    await expectText(
      card(page, "Held for approval"),
      `12.5 USDT to vendor-02 (${sandbox.deployment.payees["vendor-02"]})`,
    );
    await goTo(page, "Audit");
    await expectText(card(page, "Verify"), "CLEAN");

    const files = card(page, "Check a file");
    await drop(files, jsonFile(`\uFEFF${await bundle()}\r\n`));
    await expectText(files, /The moneyCLEAN.*The decisionsCLEAN/);
    await drop(
      files,
      jsonFile(resealed(await bundle(), (evidence) => (evidence.readings.at(-1).funds[0].vault.balance += 1n))),
    );
    await expectText(files, /The moneyINCOMPLETE.*closing balances are not the chain's/);
    await drop(files, jsonFile(sample("policy-proof-v1.json")));
    await expectText(files, "Now add the policy");
    await drop(files, jsonFile(sample("policy-v1.json")));
    await expectText(files, /(?<!IN)VALID Some table of events obeys/);
    await drop(files, jsonFile(sample("policy-v1.json").replace("100000000", "1")));
    await expectText(files, /INVALID The proof is for the policy/);
    await drop(files, jsonFile('{"name": "x"}', "package.json"));
    await expectText(files, "package.json is not a bundle, evidence, a proof or a policy");
    await drop(files, jsonFile("a,b\n1,2", "list.csv"));
    await expectText(files, "list.csv is not valid JSON");
  });

  it("keeps a token's symbol as text, and names an identity only while it is this Covenant's", async () => {
    const { page } = browser;
    const { connection, deployment } = sandbox;
    const [issuer, symbol] = [sandbox.as("issuer"), "<img src=x onerror=alert(1)>"];
    const token = await deployContract(connection.node, issuer, StandInToken, []);
    await send(connection, issuer, callOf(token, StandInToken.abi, "initialize", [issuer.address, symbol, 6]));
    await send(connection, issuer, mintCall(token, deployment.vault, 1n));
    // Only a stock is refused an amount in dollars, and not a token of which nothing is known.
    expect((await Vault.planWithdraw(connection, { token, amount: "$0.000001" })).amount).toBe("0.000001");
    await send(connection, sandbox.as("owner"), classifyCall(connection, [{ token, kind: "stablecoin" }]));
    const { registry, id } = await registerOnSandbox(sandbox);

    await page.goto(`${link()}&identity=${registry}:${id}`);
    await expectText(page.getByRole("row", { name: symbol }), "0.000001");
    expect(await page.getByRole("main").locator("img").count()).toBe(0);
    await goTo(page, "Replay");
    await expectText(card(page, "Track record"), `ERC-8004#${id} in ${registry}`);

    const foreign = await registerIdentity(connection, sandbox.as("stranger"), registry, {
      name: "Me",
      description: "",
    });
    await page.goto(`${link()}&identity=${registry}:${foreign.id}#/replay`);
    await expectText(card(page, "Track record"), `#${foreign.id} is not the owner's`);
  });

  it("opens a version 1 Covenant with what it supports, and offers the upgrade", async () => {
    const { page } = browser;
    const { connection } = await version1World(sandbox, { enrol: false });
    await page.goto(link(connection.covenant));
    await expectText(page.getByRole("main"), /version 1 Covenant.*covenant upgrade/);
    await goTo(page, "Agents");
    await expectText(card(page, "Who may spend"), "$0 today");
    expect(await page.getByLabel("Budget in dollars").count()).toBe(0);
    await goTo(page, "Mandate");
    await page.getByLabel("Most at a time").fill("40");
    await page.keyboard.press("Enter");
    await expectText(card(page, "Read-back"), "Per action: from $100 to $40");
  });

  it("says what is wrong with a link, and opens what is typed in its place", async () => {
    const { page } = browser;
    await page.goto(link("<b>0x1</b>"));
    await expectText(page.getByRole("alert"), '"<b>0x1</b>" is not an address');
    await expectAccessible(page);
    const open = async (contract) => {
      await page.getByLabel("Covenant address").fill(contract);
      await button(page, "Open").click();
    };
    await open(sandbox.deployment.accounts.stranger);
    await expectText(page.getByRole("alert"), "There is no Covenant at");
    await open(sandbox.deployment.covenant);
    await expectText(card(page, "Balances"), "9,877.5");
  });

  it("marks its figures as old when the endpoint stops answering, and never calls that clean", async () => {
    const { page } = browser;
    await page.goto(link());
    await expectText(card(page, "Balances"), "9,877.5");
    await page.route(`${sandbox.url}/`, (route) => route.abort());
    await expectText(page.getByRole("alert"), "What follows may be out of date");
    await goTo(page, "Audit");
    await expectText(card(page, "Verify"), "INCOMPLETE");
    await button(page, "Change the endpoint").click();
    await page.getByRole("textbox", { name: "Endpoint" }).fill(`${sandbox.url}/?another`);
    await button(page, "Open").click();
    await expectText(card(page, "Verify"), "CLEAN");
    await page.goto(link());
    await expectText(page.getByRole("alert"), `No answer from ${sandbox.url}`);
    expect(await page.getByRole("alert").innerText()).not.toContain("--");
  });

  it("opens on a bundle beside it, says that it is a snapshot, and asks no endpoint", async ({ onTestFinished }) => {
    const { page } = browser;
    await bypass(sandbox);
    await payAs(sandbox, "agent", "relayer", "1");
    const path = join(browser.folder, "bundle.json");
    writeFileSync(path, await bundle());
    onTestFinished(() => rmSync(path));

    await page.goto(site);
    await expectText(card(page, "Balances"), "9,877.5");
    await expectText(card(page, "Room left"), "$377.50 left of $500");
    expect(await page.getByRole("main").getByRole("button").count()).toBe(0);
    const pages = {
      Mandate: "at most $500, in at most 50 actions",
      Inbox: "need a live chain",
      Activity: /asked to pay relayer.*agent paid vendor-03\$65/,
      Desk: "need a live chain",
      Audit: /VIOLATION.*UNMATCHED_TRADE/,
      Replay: "By the twin$626",
      Governance: "The governor set a mandate",
    };
    for (const [name, text] of Object.entries(pages)) {
      await goTo(page, name);
      await expectText(page.getByRole("main"), text);
      await expectText(page.getByRole("main"), "This is a snapshot");
    }
    await goTo(page, "Audit");
    const foreign = resealed(await bundle(), (evidence) => (evidence.covenant = sandbox.deployment.accounts.stranger));
    await drop(card(page, "Check a file"), jsonFile(foreign));
    await expectText(card(page, "Check a file"), "not of the Covenant named");
    expect(browser.requests.filter((url) => !url.startsWith(site))).toEqual([]);
  });

  it("opens a dropped bundle, and refuses one that was edited", async () => {
    const { page } = browser;
    const text = await bundle();
    await page.goto(`${site}?bundle=missing.json`);
    await expectText(page.getByRole("alert"), 'There is no bundle at "missing.json"');
    await drop(page, jsonFile(text.replaceAll('"9877500000000000000000"', '"9977500000000000000000"')));
    await expectText(page.getByRole("alert"), "altered or damaged");
    await drop(page, jsonFile(text));
    await expectText(page.getByRole("main"), /This is a snapshot.*9,877\.5/);
  });
}
