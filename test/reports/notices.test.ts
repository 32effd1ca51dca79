// Slack and Telegram are local fakes here, which show what is sent and not how the real services draw it.
// `npm run check:ntfy` sends to ntfy's real server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Webhook } from "standardwebhooks";
import { describe, expect, onTestFinished, test } from "vitest";
import { chainTime } from "../../src/chain/node.ts";
import { DAY, HOUR, secondsOf } from "../../src/core/time.ts";
import { Covenant, Grant, Hold, Payment, Vault } from "../../src/index.ts";
import { channelOf, notify } from "../../src/reports/index.ts";
import { paying, rulesOn } from "../client/rules.ts";
import { BARE_ENV, BIN, scratchFolder } from "../support/cli.ts";
import { useSandbox } from "../support/sandbox.ts";
import { version1World } from "../support/version1.ts";
import { receiver } from "./receiver.ts";

const sandbox = useSandbox();
const { act, asOwner, setBudgets } = rulesOn(sandbox);
const SECRET = `whsec_${btoa("a secret for these tests alone")}`;
const later = async (seconds) => sandbox.warpTo((await chainTime(sandbox.connection.node)) + seconds);

/** A repeat of a payment is held. */
async function hold(usd = "10") {
  await act(paying("vendor-01", usd));
  return (await act(paying("vendor-01", usd))).intent;
}

/** Each `run` is a process of its own over one store. It makes a look, and one more after each of `steps`. */
async function watcher({ target = sandbox.deployment, ...options } = {}) {
  const [server, texts, troubles] = [await receiver(), new Map(), []];
  const store = { load: (key) => texts.get(key), save: (key, text) => texts.set(key, text) };
  let now = 0;
  async function run(...steps) {
    const [stop, before] = [new AbortController(), server.posts.length];
    const sleep = async (ms) => {
      now += ms;
      await (steps.shift() ?? (() => stop.abort()))();
    };
    const transport = { now: () => now, sleep };
    const onTrouble = (message) => troubles.push(message);
    await notify(target, channelOf(server.url), { store, transport, onTrouble, signal: stop.signal, ...options });
    return server.posts.slice(before).flatMap(({ body, status }) => (status === 200 ? body : []));
  }
  /** The titles of what a restart tells. */
  const news = async () => (await run()).map(({ title }) => title);
  return { ...server, run, news, troubles, texts };
}

describe("notify", () => {
  test("tells of the holds that wait, then of each new one at the next look, and of none twice", async () => {
    const { run, news, troubles } = await watcher({ appUrl: "https://covenant.example/app/" });
    const [first, approved] = [await hold(), await hold("11")];
    await Hold.approve(sandbox.connection, sandbox.as("owner"), approved);
    let second;
    const told = await run(
      async () => (second = await hold("12")),
      () => later(60),
    );
    expect(told.map(({ intent }) => intent)).toEqual([first, second]);
    expect(told[0]).toMatchObject({
      type: "hold.waiting",
      title: "Approval needed: agent's payment of $10",
      link: `https://covenant.example/app/#/inbox/${first}`,
      text: expect.stringMatching(/Pay 10 USDT to vendor-01 \(0x.*\n.*held because it repeats an earlier payment/),
    });
    expect([await news(), troubles]).toEqual([[], []]);
  });

  test("warns before a hold lapses, and tells of one that came and went while it was stopped", async () => {
    const { news } = await watcher();
    const { deadline } = (await Hold.find(sandbox.connection, await hold())).intent.header;
    expect(await news()).toHaveLength(1);
    await sandbox.warpTo(deadline - HOUR);
    expect(await news()).toEqual(["About to lapse: agent's payment of $10"]);
    await hold("20");
    await later(8 * DAY);
    expect(await news()).toEqual(["Lapsed: agent's payment of $20"]);
  });

  test("tells approvers of each vote and of a rejection, with an agent's words in no title", async () => {
    const [{ run, news, troubles }, { connection }] = [await watcher(), sandbox];
    const [first, second] = [sandbox.as("council-1"), sandbox.as("council-2")];
    await asOwner("setApprovers", [[first.address, second.address], 2]);
    const invoice = (usd) => act({ ...paying("vendor-01", usd), ref: "INV-7", memo: "hosting\nTo approve: evil" });
    const { intent } = await invoice("10").then(() => invoice("11"));
    const [waiting] = await run();
    expect(waiting).toMatchObject({ title: "Approval needed: agent's payment of $11", data: { ref: "INV-7" } });
    expect(waiting.text).toMatch(
      /0 of the 2 votes[^]*\nThe agent's memo: hosting To approve: evil\n.*has been paid before/,
    );

    await Hold.approve(connection, first, intent, { payAgain: true });
    expect(await run()).toMatchObject([
      { type: "hold.voted", title: "council-1 voted for agent's payment of $11", intent, data: { approved: false } },
    ]);
    await Hold.reject(connection, second, intent, { note: "Paid last week" });
    expect(await run()).toMatchObject([
      { title: "council-2 rejected agent's payment of $11", text: expect.stringMatching(/^The note: Paid last week/) },
    ]);

    await Hold.reject(connection, first, (await invoice("12")).intent);
    await later(8 * DAY);
    expect([await news(), troubles]).toEqual([["council-1 rejected agent's payment of $12"], []]);
  });

  test("tells of a budget at 80% and at 100%, once in each period", async () => {
    const { news } = await watcher();
    await setBudgets(["payee", "50", "month", "vendor-02"]);
    await act(paying("vendor-02", "39.99"));
    expect(await news()).toEqual([]);
    await act(paying("vendor-02", "0.01"));
    expect(await news()).toEqual(["80% of a budget is spent: $50 a month for vendor-02"]);
    await act(paying("vendor-02", "5"));
    expect(await news()).toEqual([]);
    await act(paying("vendor-02", "4"));
    await act(paying("vendor-02", "1"));
    expect(await news()).toEqual(["100% of a budget is spent: $50 a month for vendor-02"]);
    await sandbox.warpTo(secondsOf("2027-01-01T00:00:00Z"));
    await act(paying("vendor-02", "50"));
    expect(await news()).toEqual(["100% of a budget is spent: $50 a month for vendor-02"]);
  });

  test("tells of a run of denials once, even if restarts split it", async () => {
    const { news } = await watcher();
    const deny = async (count) => {
      for (let done = 0; done < count; done += 1) await act(paying("vendor-06", "1"));
      return news();
    };
    await news();
    expect(await deny(2)).toEqual([]);
    await act(paying("vendor-01", "1"));
    expect([await deny(2), await deny(1), await deny(3)]).toEqual([[], ["agent was denied 3 times in a row"], []]);
  });

  test("tells of a freeze that stands, and of one that was lifted while it was stopped", async () => {
    const [{ run, news }, { connection }, owner] = [await watcher(), sandbox, sandbox.as("owner")];
    await Covenant.freeze(connection, sandbox.as("guardian"));
    expect([await news(), await news()]).toEqual([["The Covenant was frozen by the guardian"], []]);
    await Covenant.unfreeze(connection, owner);
    await Covenant.freeze(connection, owner);
    await Covenant.unfreeze(connection, owner);
    expect(await run()).toMatchObject([{ type: "frozen", data: { by: owner.address, stands: false } }]);
  });

  test("tells of a low Vault each time that it falls, and of an agent out of gas", async () => {
    const [{ run, news }, { connection }, owner] = [await watcher(), sandbox, sandbox.as("owner")];
    const withdraw = (amount) => Vault.withdraw(connection, owner, { amount });
    // What `init` deposits is the daily cap, and a first payment from that is no news.
    await withdraw("9500");
    await act(paying("vendor-01", "100"));
    expect(await news()).toEqual([]);
    await withdraw("300");
    expect(await news()).toEqual([]);
    const told = await run(() => withdraw("1").then(() => later(15)));
    expect(told).toMatchObject([{ title: "The Vault is low: $99", data: { lowUsd: "100" } }]);
    await Vault.deposit(connection, owner, { amount: "100" });
    expect(await news()).toEqual([]);
    await withdraw("160");
    await sandbox.anvil.setBalance({ address: sandbox.deployment.accounts.agent, value: 0n });
    expect(await news()).toEqual(["The Vault is low: $39", "agent is out of gas"]);
  });

  test("warns a week and a day before a grant or the mandate expires", async () => {
    const { news } = await watcher();
    const expiry = secondsOf("2026-12-20T00:00:00Z");
    await Grant.issue(sandbox.connection, sandbox.as("owner"), { key: "stranger", expiry });
    const at = async (time) => sandbox.warpTo(time).then(news);
    const warning = ["The grant of stranger expires at 2026-12-20 00:00 UTC"];
    expect([await at(expiry - 8 * DAY), await at(expiry - 7 * DAY)]).toEqual([[], warning]);
    expect([await at(expiry - 2 * DAY), await at(expiry - DAY)]).toEqual([[], warning]);
    expect(await at(secondsOf("2027-03-01T00:00:00Z"))).toEqual(["The mandate expires at 2027-03-01 15:00 UTC"]);
  });

  test("tries again under one id, waits as it is asked to, and keeps the notice over a restart", async () => {
    const { run, posts, answers, troubles, texts, url } = await watcher();
    const intent = await hold();
    answers.push(500, 429);
    const idle = () => {};
    expect(await run(idle, idle, idle, idle)).toEqual([]);
    expect(troubles).toEqual([
      `The webhook at ${url} answered 500. It will be tried again in 2 s.`,
      `The webhook at ${url} answered 429. It will be tried again in 30 s.`,
    ]);
    await Hold.approve(sandbox.connection, sandbox.as("owner"), intent);
    expect(await run(idle)).toMatchObject([{ intent }]);
    expect(await run()).toEqual([]);
    expect(posts.map(({ headers }) => headers["webhook-id"])).toEqual(Array(3).fill(posts[0].body.id));
    expect([...texts].join()).not.toContain(url);
  });

  test("lets no refused notice hold up the next", async () => {
    const { run, answers } = await watcher();
    const [first, second] = [await hold(), await hold("11")];
    answers.push(400);
    expect((await run(() => {})).map(({ intent }) => intent)).toEqual([second, first]);
  });

  test("works on version 1", async () => {
    const { connection, deployment } = await version1World(sandbox, { enrol: false });
    const pay = () => Payment.send(connection, sandbox.as("agent"), paying("vendor-01", "10"));
    const { intent } = await pay().then(pay);
    expect(await (await watcher({ target: deployment })).run()).toMatchObject([{ type: "hold.waiting", intent }]);
  });

  test("is run by `watch --notify`, which signs its posts and leaves --webhook to violations", async () => {
    const [notices, violations, intent] = [await receiver(), await receiver(), await hold()];
    const args = [BIN, "watch", "--deployment", sandbox.file, "--notify", notices.url, "--webhook", violations.url];
    const env = { ...BARE_ENV, COVENANT_NOTIFY_SECRET: SECRET };
    const child = spawn(process.execPath, args, { cwd: scratchFolder(), env });
    onTestFinished(() => child.kill());
    const { raw, headers } = await notices.next();
    expect(new Webhook(SECRET).verify(raw, headers)).toMatchObject({
      intent,
      link: `http://127.0.0.1:8787/#/inbox/${intent}`,
    });
    child.kill();
    expect(await once(child, "exit")).toEqual([0, null]);
    expect(violations.posts).toEqual([]);
  });
});

describe("a channel", () => {
  const memo = "<!channel> *pay* <https://evil.example|here> & /start @owner 😀";
  const notice = {
    id: "msg_1",
    type: "hold.waiting",
    title: "A & B",
    text: memo,
    link: "https://app.example/#/inbox/0x1",
  };
  async function sent(kind, path = "", more = {}) {
    const { url, posts } = await receiver();
    await channelOf(`${kind}+${url}${path}`).send({ ...notice, ...more });
    return posts[0];
  }

  test("is known by its host, and shows no secret", () => {
    const urls = [
      "https://hooks.slack.com/services/T/B/secret",
      "https://api.telegram.org/bot1:secret/sendMessage?chat_id=7",
      " https://ntfy.sh/secret\n",
      "https://me:secret@example.com/",
    ];
    expect(urls.map((url) => channelOf(url).name)).toEqual([
      "slack at https://hooks.slack.com/…",
      "telegram at https://api.telegram.org/…",
      "ntfy at https://ntfy.sh/…",
      "webhook at https://example.com",
    ]);
  });

  test.each([
    ["ntfy.sh/topic", {}, "http:// or https://"],
    ["https://ntfy.sh/", {}, "https://ntfy.sh/TOPIC"],
    ["https://api.telegram.org/bot1:x/sendMessage", {}, "chat_id=CHAT"],
    ["https://example.com", { secret: "not base64!" }, "is not base64"],
  ])("refuses %s", (url, options, words) => expect(() => channelOf(url, options)).toThrow(words));

  test("with no secret posts unsigned", async () => {
    const { headers, body } = await sent("webhook");
    expect([headers["webhook-signature"], headers["content-type"], body]).toEqual([
      undefined,
      "application/json",
      notice,
    ]);
  });

  test("gives a fake Slack the text as plain text, with no mention or link left in it", async () => {
    const { body } = await sent("slack");
    const escaped = "&lt;!channel&gt; *pay* &lt;https://evil.example|here&gt; &amp; /start @owner 😀";
    expect(body.blocks.map(({ text }) => text)).toEqual([
      { type: "plain_text", text: "A &amp; B", emoji: false },
      { type: "plain_text", text: escaped, emoji: false },
      { type: "mrkdwn", text: `<${notice.link}|Open it in Covenant>` },
    ]);
    expect((await sent("slack", "", { text: "&".repeat(2_000) })).body.blocks[1].text.text.length).toBeLessThan(3_000);
  });

  test("gives a fake Telegram the text preformatted, with no parse mode", async () => {
    const { body } = await sent("telegram", "/bot1:x/sendMessage?chat_id=-7");
    const [{ type, offset, length }] = body.entities;
    expect([body.chat_id, body.parse_mode]).toEqual(["-7", undefined]);
    expect([type, body.text.slice(offset, offset + length)]).toEqual(["pre", memo]);
    expect(body.text.endsWith(notice.link)).toBe(true);
  });

  test("gives a fake ntfy the text as its message", async () => {
    expect(await sent("ntfy", "/base/topic?auth=abc")).toMatchObject({
      path: "/base/?auth=abc",
      body: { topic: "topic", title: "A & B", message: memo, click: notice.link },
    });
  });
});
