// A seller answers a Desk's requests for quotes with bids that its payee key signs.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import * as Desk from "agent-covenant/desk";
import { startSandbox } from "agent-covenant/sandbox";
import { generatePrivateKey } from "viem/accounts";

const sandbox = await startSandbox();

// The seller. On a real chain the key is a viem account, and the server stands behind your HTTPS proxy and its limits.
const payee = sandbox.as("vendor-01");
// The sandbox has a clock of its own. A real seller adds an hour to Date.now() / 1000 at each request.
const expiresAt = (await Desk.deskChainOf(sandbox.connection).now()) + 3600;
const server = createServer((request, response) => {
  json(request)
    .then((body) =>
      Desk.answerQuotes(body, payee, ({ item, quantity }) =>
        item === "mailbox" ? { product: "Mail", price: quantity >= 5 ? "1.60" : "1.90", expiresAt } : undefined,
      ),
    )
    .then(
      (reply) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply)),
      () => response.writeHead(400).end(),
    );
}).listen(0, "127.0.0.1");
await once(server, "listening");

// The buyer names it, as `covenant desk source bids vendor-01 URL` does, and asks.
const folder = mkdtempSync(join(tmpdir(), "desk-"));
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const market = await Desk.readMarket(
  await Desk.importOffers(folder, { addSource: { kind: "bids", seller: "vendor-01", url } }),
);
const ledger = Desk.deskChainOf(sandbox.connection);
const desk = await Desk.createDesk({
  market,
  ledger,
  guard: Desk.createGuard(market, ledger),
  payer: Desk.payerOf(sandbox.connection, sandbox.as("agent")),
  database: ":memory:",
  evidenceKey: generatePrivateKey(),
});
const { id } = await desk.open({ list: "five mailboxes for 3 months" });
console.log((await Desk.attend(desk, id, Desk.agreeableOwner(sandbox.as("owner")))).message);

server.close().closeAllConnections();
await desk.close();
await sandbox.stop();
rmSync(folder, { recursive: true });

// Prints:
// Paid $24 to vendor-01.
