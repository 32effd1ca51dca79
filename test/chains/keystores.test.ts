// Keys as other wallets keep them. The files are made here with Node's own ciphers, at costs that take no time.
import { execFileSync } from "node:child_process";
import { createCipheriv, randomBytes, randomUUID, scryptSync } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestClient, http, keccak256, pad, parseEther, toHex } from "viem";
import { privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { signerFor } from "../../scripts/cli/signers.ts";
import { startAnvil } from "../../src/chain/anvil.ts";
import { accountSigner, Covenant, Grant, Mandate, readDeployment } from "../../src/index.ts";
import { storedKeys, unlockKey, writeJson } from "../../src/node.ts";
import { covenant, scratchFolder } from "../support/cli.ts";
import { deployFiatToken } from "../support/real-tokens.ts";

const addressOf = (key) => privateKeyToAddress(pad(toHex(key)));
const gethName = (key) => `UTC--2026-03-22T12-57-55.920751759Z--${addressOf(key).slice(2).toLowerCase()}`;

function keystoreOf(key, password, { p = 1, hasAddress = true } = {}) {
  const [salt, iv] = [randomBytes(32), randomBytes(16)];
  const derived = scryptSync(password, salt, 32, { N: 8, r: 8, p });
  const ciphertext = createCipheriv("aes-128-ctr", derived.subarray(0, 16), iv).update(key);
  const crypto = {
    cipher: "aes-128-ctr",
    ciphertext: ciphertext.toString("hex"),
    cipherparams: { iv: iv.toString("hex") },
    kdf: "scrypt",
    kdfparams: { dklen: 32, n: 8, r: 8, p, salt: salt.toString("hex") },
    mac: keccak256(Buffer.concat([derived.subarray(16), ciphertext])).slice(2),
  };
  return {
    ...(hasAddress && { address: addressOf(key).slice(2).toLowerCase() }),
    crypto,
    id: randomUUID(),
    version: 3,
  };
}

test.for([
  ["geth's file name, and scrypt with p = 16", { name: gethName, p: 16 }],
  ["an empty password", { password: "" }],
  ["a key of 31 bytes", { bytes: 31, hasAddress: false }],
  ["a key of 30 bytes", { bytes: 30, hasAddress: false }],
  ["Foundry's, with no address and no extension", { name: () => "deployer", hasAddress: false }],
  ["a password that ethers normalised", { password: "caf\u00e9", typed: "cafe\u0301" }],
])("a keystore opens: %s", async ([, { name = () => "key.json", password = "foo", typed, bytes = 32, ...form }]) => {
  const [folder, key] = [scratchFolder(), randomBytes(bytes)];
  writeJson(join(folder, name(key)), keystoreOf(key, password, form));
  const [stored] = storedKeys(folder);
  expect((await unlockKey(stored, typed ?? password)).address).toBe(addressOf(key));
  await expect(unlockKey(stored, "another")).rejects.toMatchObject({ code: "WRONG_PASSWORD" });
});

describe("an owner whose key is geth's, on a bare chain with BSC's id and only USDC", () => {
  const [cwd, key] = [scratchFolder(), randomBytes(32)];
  const folder = join(cwd, "keystores");
  const run = (line, env = { COVENANT_PASSWORD: "foobar" }) => covenant([...line.split(" "), "--json"], { cwd, env });
  let chain, usdc;

  beforeAll(async () => {
    chain = await startAnvil({ flags: ["--accounts", "1", "--chain-id", "56"] });
    const anvil = createTestClient({ mode: "anvil", transport: http(chain.url) });
    usdc = await deployFiatToken(anvil, (await anvil.request({ method: "eth_accounts" }))[0]);
    await usdc.asIssuer("mint", addressOf(key), 20_000_000_000n);
    await anvil.setBalance({ address: addressOf(key), value: parseEther("1") });
    writeJson(join(folder, gethName(key)), keystoreOf(key, "foobar", { p: 16 }));
  });
  afterAll(() => chain.stop());

  test("is given no other key by `keys`", async () => {
    expect((await run("keys")).json.keys).toMatchObject([{ address: addressOf(key), created: false }]);
    expect(readdirSync(folder)).toEqual([gethName(key)]);
  });

  test("deploys, with a warning for each stock and the router that the chain lacks", async () => {
    const payments = `Pay 0x${"12".repeat(20)} up to $50 a day.`;
    writeJson(join(cwd, "mandate.json"), (await Mandate.compile(null, payments)).mandate);
    const flags = `--rpc ${chain.url} --stablecoin USDC=${usdc.address} --mandate mandate.json`;
    const { status, stdout, stderr, json } = await run(`deploy ${flags} --no-oracle --yes`);
    expect(status, stdout).toBe(0);
    expect(stderr).toMatch(/Warning: The router has no code[^]*Warning: NVDAB has no code.*left out/);
    expect([json.tokens, json.accounts]).toEqual([{ USDC: usdc.address }, { owner: addressOf(key) }]);
  });

  test("deposits without naming the token or the deployment", async () => {
    expect((await run("deposit 20000")).json).toMatchObject({ token: "USDC", amount: "20000" });
  });

  test("gives a grant to a key by its name, and sees it by that name", async () => {
    const { keys } = (await run("keys ops-bot-2", { COVENANT_PASSWORD: "long enough" })).json;
    const { address } = keys.find(({ name }) => name === "ops-bot-2");
    expect((await run("grant issue ops-bot-2")).json).toMatchObject({ name: "ops-bot-2", key: address });
  });

  test("has its Foundry file left shut by a gateway that seeks an agent's key, which opens by its name", async () => {
    const [keys, agent] = [scratchFolder(), randomBytes(32)];
    const connection = await Covenant.connect(readDeployment(join(cwd, "deployment.json")));
    await Grant.issue(connection, accountSigner(connection.node, privateKeyToAccount(toHex(key))), {
      key: addressOf(agent),
    });
    // Any attempt to open it would fail for want of its password.
    writeJson(join(keys, "treasury"), keystoreOf(key, "the owner's", { hasAddress: false }));
    vi.stubEnv("COVENANT_KEYS", keys).stubEnv("COVENANT_PASSWORD", "the agent's");
    onTestFinished(() => vi.unstubAllEnvs());
    const seek = () => signerFor(connection, "agent", { as: addressOf(agent) });
    await expect(seek()).rejects.toMatchObject({ code: "NO_KEY", message: expect.stringContaining("as agent.json") });
    await expect(signerFor(connection, "owner")).rejects.toMatchObject({ code: "WRONG_PASSWORD" });
    writeJson(join(keys, "agent.json"), keystoreOf(agent, "the agent's", { hasAddress: false }));
    expect((await seek()).address).toBe(addressOf(agent));
  });

  test("freezes with a Foundry file that has no password, whatever else is in the folder", async () => {
    writeJson(join(folder, "treasury"), keystoreOf(key, "", { hasAddress: false }));
    writeJson(join(folder, "another"), keystoreOf(randomBytes(32), "", { hasAddress: false }));
    writeJson(join(folder, "backup.json"), keystoreOf(key, "an old password"));
    writeFileSync(join(folder, "owner.json"), '{"version": 3, "cry');
    writeFileSync(join(folder, "notes.txt"), randomBytes(100));
    mkdirSync(join(folder, "old.json"));
    execFileSync("mkfifo", [join(folder, "pipe.json")]);
    const { status, stdout } = await run("freeze", { COVENANT_PASSWORD: "" });
    expect(status, stdout).toBe(0);
    const connection = await Covenant.connect(readDeployment(join(cwd, "deployment.json")));
    expect((await Covenant.status(connection)).frozenBy).toEqual(["owner"]);
  });
});
