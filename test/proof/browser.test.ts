import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { build } from "vite";
import { expect, it } from "vitest";
import { packagePath } from "../../src/files/index.ts";
import { executablePath } from "../support/chromium.ts";
import { sample } from "./fixtures.ts";

it.skipIf(!executablePath)("checks, proves and verifies in a real browser", async () => {
  const lib = { entry: packagePath("src/proof/browser.ts"), name: "covenant", formats: ["iife"] };
  const [{ output }] = await build({
    configFile: false,
    logLevel: "silent",
    build: { write: false, minify: false, lib },
  });
  const files = {
    wasm: readFileSync(packagePath("prover/policy.wasm"), "base64"),
    policy: JSON.parse(sample("policy-v1.json")),
    trace: sample("call-trace.json"),
    proof: JSON.parse(sample("policy-proof-v1.json")),
  };

  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: output[0].code });
    const seen = await page.evaluate(async ({ wasm, policy, trace: text, proof }) => {
      const { checkTrace, loadStark, parseTrace, provePolicy, verifyProof } = globalThis.covenant;
      const stark = await loadStark(Uint8Array.from(atob(wasm), (byte) => byte.charCodeAt(0)));
      const trace = parseTrace(text, { chainId: 1, tx: proof.reference.hash });
      return {
        check: checkTrace(trace, { policy }),
        stored: await verifyProof(stark, { policy, proof, trace }),
        fresh: await verifyProof(stark, { policy, proof: await provePolicy(stark, trace, { policy }) }),
        cut: await verifyProof(stark, { policy, proof: { ...proof, proof: proof.proof.slice(0, 4000) } }),
      };
    }, files);
    expect(seen).toMatchObject({
      check: { ok: true, spent: "80000000" },
      stored: { valid: true, level: "trace-checked" },
      fresh: { valid: true, commitment: files.proof.commitment },
      cut: { valid: false },
    });
  } finally {
    await browser.close();
  }
});
