import { z } from "zod";
import { parseAmount } from "../../core/amounts.ts";
import { messageOf, UnavailableError } from "../../core/errors.ts";
import { PRICE_DECIMALS } from "../../core/terms.ts";
import { quote } from "../../core/text.ts";

const TIMEOUT_MS = 15_000;

/** A decimal string, cut to 18 places: the APIs send up to 36. */
export const decimalSchema = z
  .string()
  .regex(/^\d{1,30}(\.\d+)?$/)
  .transform((text) => parseAmount(text.replace(/(\.\d{18})\d+$/, "$1"), PRICE_DECIMALS));

const envelopeSchema = z.object({
  code: z.union([z.string(), z.number()]),
  success: z.boolean().optional(),
  msg: z.string().nullish(),
  message: z.string().nullish(),
  data: z.unknown().optional(),
});

const REMEDIES: Record<string, string> = {
  40101: "Check BINANCE_WEB3_API_KEY and BINANCE_WEB3_API_SECRET.",
  40304: "Binance does not serve this region.",
  42900: "Ask less often.",
  418: "Binance has banned this address for a while. Ask less often.",
  429: "Ask less often.",
};

/** Gets the `data` of a Binance reply. An error may come with HTTP 200, so only the envelope's code means success. */
export async function getData<Schema extends z.ZodType>(
  url: URL,
  headers: Record<string, string>,
  schema: Schema,
): Promise<z.output<Schema>> {
  const fail = (fault: string, remedy = "Try again later.", cause?: unknown) =>
    new UnavailableError(
      "BINANCE_FAILED",
      `${url.host} ${fault} for ${url.pathname.split("/").slice(-3).join("/")}. ${remedy}`,
      { cause },
    );

  // A redirect would carry the API key to another host.
  const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (cause: unknown) => {
      throw fail(`gave no answer (${messageOf(cause)})`, undefined, cause);
    },
  );
  const { data: envelope } = envelopeSchema.safeParse(await response.json().catch(() => undefined));
  if (!response.ok || !envelope || !/^0+$/.test(String(envelope.code)) || envelope.success === false) {
    const said = envelope
      ? `, code ${quote(String(envelope.code))} ${quote(envelope.msg ?? envelope.message ?? "")}`
      : " and no envelope";
    throw fail(
      `answered HTTP ${response.status}${said}`,
      REMEDIES[String(envelope?.code)] ?? REMEDIES[response.status],
    );
  }
  const result = schema.safeParse(envelope.data);
  if (result.success) return result.data;
  throw fail(
    `sent an unexpected ${z.core.toDotPath(["data", ...(result.error.issues[0]?.path ?? [])])}`,
    "Its format may have changed.",
  );
}
