// A Guard for one run of the Desk. It finds its own key, and ends when its parent does.
import { once } from "node:events";
import { Covenant } from "../../src/index.ts";
import { CovenantError, messageOf } from "../../src/core/index.ts";
import { serveGuard } from "../../src/desk/index.ts";
import { type GuardOrders, type GuardReply, ownGuard } from "./desk-guard.ts";

process.on("disconnect", () => process.exit());
const reply = (message: GuardReply) => process.send?.(message);
const [{ deployment, offers, token }] = (await once(process, "message")) as [GuardOrders];
try {
  const { url } = await serveGuard(await ownGuard(await Covenant.connect(deployment), offers), { port: 0, token });
  reply({ url });
} catch (error) {
  reply({ code: error instanceof CovenantError ? error.code : "UNEXPECTED", message: messageOf(error) });
}
