import { chromium } from "playwright-core";
import { build } from "vite";
import { expect, it } from "vitest";
import { packagePath } from "../../src/files/index.ts";
import { Stage } from "../support/audit/stage.ts";
import { executablePath } from "../support/chromium.ts";

it.skipIf(!executablePath)("verifies, judges and exports in a real browser", async ({ onTestFinished }) => {
  const lib = { entry: packagePath("src/audit/index.ts"), name: "audit", formats: ["iife"] };
  const [{ output }] = await build({
    configFile: false,
    logLevel: "silent",
    build: { write: false, minify: false, lib },
  });
  const stage = await Stage.open();
  onTestFinished(() => stage.stop());
  await stage.walletTrade();
  const bypass = await stage.swap();

  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.route(`${stage.url}/page`, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(`${stage.url}/page`);
  await page.addScriptTag({ content: output[0].code });
  const seen = await page.evaluate(
    async (source) => {
      const { exportBundle, judge, readRecord, recordCsv, verify } = globalThis.audit;
      const bundle = JSON.parse((await exportBundle(source)).text);
      const { verdict, decisions } = await judge(source);
      return {
        live: await verify(source),
        offline: await verify({ bundle }),
        judged: [verdict, decisions.length],
        csv: recordCsv(await readRecord(source)),
      };
    },
    { covenant: stage.covenant, rpc: [stage.url] },
  );
  const guilty = { verdict: "VIOLATION", findings: [{ kind: "UNMATCHED_TRADE", tx: bypass.hash }] };
  expect(seen).toMatchObject({
    live: guilty,
    offline: guilty,
    judged: ["CLEAN", 1],
    csv: expect.stringContaining("25,USDT"),
  });
});
