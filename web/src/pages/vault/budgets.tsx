import { type BudgetStatus, eachPeriod } from "../../../../src/browser.ts";
import { Hex, when } from "../../ui/words.tsx";
import { Limit } from "./limit.tsx";

/** `whose` stands for the name, where the page has given that already. */
export const Budgets = ({ of, whose }: { of: readonly BudgetStatus[]; whose?: string }) =>
  of.map(({ name, account, slice, period, usd, spentUsd, leftUsd, renewsAt }) => (
    <div key={`${slice} ${account} ${period}`} className="space-y-1">
      <Limit label={`${whose ?? `For ${name}`}, ${eachPeriod(period)}`} left={leftUsd} used={spentUsd} cap={usd} />
      <p className="aside">
        {renewsAt ? `Renews on ${when(renewsAt)}.` : "Never renews."}{" "}
        {!whose && slice === "payee" && name !== account && <Hex>{account!}</Hex>}
      </p>
    </div>
  ));
