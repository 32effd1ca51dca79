// Sets budgets and conditions by the contract's own calls, and holds a decision's advice against the contract.
import { zeroAddress } from "viem";
import { expect } from "vitest";
import { covenantCall, send } from "../../src/client/covenant/connection.ts";
import { pay, previewPayment, previewTrade, trade } from "../../src/client/intent/send.ts";
import { formatUsd, parseUsd } from "../../src/core/amounts.ts";
import { zoneOf } from "../../src/core/calendar.ts";
import { rawBudgets, rawConditions } from "../../src/core/enums.ts";
import { NO_CONDITIONS } from "../../src/core/terms.ts";
import { DAY, secondsOf } from "../../src/core/time.ts";
import { SANDBOX_START } from "../../src/sandbox/clock.ts";

export const NEW_YORK = zoneOf("America/New_York", SANDBOX_START, SANDBOX_START + 200 * DAY);
export const OFFICE_HOURS = { weekdays: 0b11111, from: 9 * 60, to: 17 * 60 };

export const paying = (payee, usd) => ({ payouts: [{ payee, usd }] });
export const buying = (token, usd) => ({ side: "buy", token, usd });
export const selling = (token, usd) => ({ side: "sell", token, usd });
export const messageOf = ({ explanations }) => explanations.map(({ message }) => message).join(" ");

export function rulesOn(sandbox) {
  const asOwner = (name, args) =>
    send(sandbox.connection, sandbox.as("owner"), covenantCall(sandbox.connection, name, args));
  const act = (request, actor = "agent") =>
    (request.payouts ? pay : trade)(sandbox.connection, sandbox.as(actor), request);
  const preview = (request, actor = "agent") =>
    (request.payouts ? previewPayment : previewTrade)(sandbox.connection, sandbox.as(actor).address, request);
  return {
    asOwner,
    act,
    preview,
    setConditions: (conditions) => asOwner("setConditions", [rawConditions({ ...NO_CONDITIONS, ...conditions })]),
    /** Each is `[slice, dollars, period, the payee's name or the stock's symbol]`. */
    setBudgets: (...budgets) => {
      const named = { ...sandbox.deployment.payees, ...sandbox.deployment.tokens };
      const terms = budgets.map(([slice, usd, period, name]) => {
        return { slice, account: named[name] ?? zeroAddress, period, amount: parseUsd(usd), spent: 0n, endsAt: 0 };
      });
      return asOwner("setBudgets", [rawBudgets(terms)]);
    },
    /** A request for $100 is told `most`. That much passes, and one micro-dollar more fails for the same causes in a preview and on the record. */
    async expectMost(this: void, requestFor, most, causes, actor = "agent") {
      expect((await preview(requestFor("100"), actor)).maxUsd).toBe(most);
      const over = requestFor(formatUsd(parseUsd(most) + 1n));
      const previewed = await preview(over, actor);
      const recorded = await act(over, actor);
      expect(recorded).toMatchObject({ outcome: "denied", causes, maxUsd: most });
      expect([previewed.causes, previewed.budget, previewed.explanations]).toEqual([
        causes,
        recorded.budget,
        recorded.explanations,
      ]);
      expect((await preview(requestFor(most), actor)).reasons).toEqual([]);
      return recorded;
    },
    /** The request is told `time`, is denied a second before it, and is carried out at it. */
    async expectRetry(this: void, request, time, actor = "agent") {
      const decision = await preview(request, actor);
      expect(decision.retryAt).toBe(time);
      const outcomes = [];
      for (const timestamp of [secondsOf(time) - 1, secondsOf(time)]) {
        await sandbox.anvil.setNextBlockTimestamp({ timestamp: BigInt(timestamp) });
        outcomes.push((await act(request, actor)).outcome);
      }
      expect(outcomes).toEqual(["denied", "allowed"]);
      return decision;
    },
  };
}
