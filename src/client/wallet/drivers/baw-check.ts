import type { Address } from "viem";
import { presetOf } from "../../../chain/presets.ts";
import { CovenantError } from "../../../core/errors.ts";
import type { Connection } from "../../covenant/connection.ts";
import { readState } from "../../covenant/state.ts";
import { bawAt, MODE_OFF, OVER_CAP } from "./baw-cli.ts";
import { isLocked } from "./baw-signer.ts";
import { bawDriver } from "./baw.ts";

/** Each line gives a cause and its remedy. */
export interface BawCheck {
  /** Known once baw is signed in. */
  address?: Address;
  /** What would stop a trade now. */
  problems: string[];
  /** What may stop one soon. */
  warnings: string[];
}

/** Whole stablecoins, above Binance's minimum for an order. */
const TRIAL_QUOTE = 10;

/**
 * Asks `baw` each question that a trade asks, and holds the replies against the Covenant. It signs and sends nothing.
 *
 * @example const { problems } = await checkBaw(covenant);
 */
export async function checkBaw(connection: Connection, program = "baw"): Promise<BawCheck> {
  const problems: string[] = [];
  const noted = (error: unknown): undefined => {
    if (!(error instanceof CovenantError)) throw error;
    problems.push(error.message);
  };
  const driver = await bawDriver(connection, program).catch(noted);
  if (!driver) return { problems, warnings: [] };

  const { address } = driver;
  const { chainId: binanceChainId } = connection;
  const { roles, mandate, tokens } = await readState(connection);
  if (roles.wallet !== address) {
    problems.push(`baw's wallet ${address} is not enrolled. Run \`wallet enrol --baw\` and \`wallet accept --baw\`.`);
  }
  const router = presetOf(binanceChainId)?.bawRouter;
  if (router && !mandate.routers.includes(router)) {
    problems.push(`The mandate does not list Binance's router. Add ${router} to \`routers\` in the mandate file.`);
  }

  const baw = bawAt(program);
  const listed = tokens.filter((one) => mandate.tokens.some(({ token }) => token === one.address));
  const fromToken = listed.find(({ kind }) => kind === "stablecoin")?.address;
  const toToken = listed.find(({ kind }) => kind !== "stablecoin")?.address;
  if (fromToken && toToken) {
    await baw("market-order quote", { fromTokenQty: TRIAL_QUOTE, fromToken, toToken, binanceChainId }).catch(noted);
  }
  await baw("market-order list", { binanceChainId }).catch(noted);
  const limits = await driver.limits().catch(noted);
  const warnings = limits?.warnings ?? [];
  if (await isLocked(baw, binanceChainId).catch(noted)) {
    warnings.push("The wallet is waiting on a request. Deal with it in the Binance app.");
  }
  const isObstacle = (line: string) => line === MODE_OFF || line === OVER_CAP;
  return {
    address,
    problems: [...problems, ...warnings.filter(isObstacle)],
    warnings: warnings.filter((line) => !isObstacle(line)),
  };
}
