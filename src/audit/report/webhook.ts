import type { Address } from "viem";
import { redactUrl } from "../../chain/node.ts";
import { rpcUrlSchema } from "../../core/deployment.ts";
import { UnavailableError } from "../../core/errors.ts";
import { checked } from "../../core/schemas.ts";
import type { Finding } from "./report.ts";
import { postJson, REAL_TRANSPORT } from "../../chain/rpc/http.ts";

/** An alert for `watch` that posts each violation as JSON. A webhook's URL is a secret, so errors show only its host. */
export function webhook(url: string, covenant: Address): (finding: Finding) => Promise<void> {
  const target = checked(rpcUrlSchema, url, "The webhook");
  return async (finding) => {
    const [response] = await postJson(REAL_TRANSPORT, target, { version: 1, covenant, finding }).catch(() => []);
    if (response?.ok) return;
    const answer = response ? `answered ${response.status}` : "gave no answer";
    throw new UnavailableError("WEBHOOK_FAILED", `${redactUrl(target)} ${answer}.`);
  };
}
