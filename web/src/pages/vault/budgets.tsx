import { type BudgetStatus, eachPeriod } from "../../../../src/browser.ts";
import { timeWords } from "../../../../src/mandate/index.ts";
import { Hex } from "../../ui/words.tsx";
import { Limit } from "./limit.tsx";

export const Budgets = ({ of }: { of: readonly BudgetStatus[] }) =>
  of.map(({ name, account, slice, period, usd, spentUsd, leftUsd, renewsAt }) => (
    <div key={`${slice} ${account} ${period}`} className="space-y-1">
      <Limit label={`For ${name}, ${eachPeriod(period)}`} left={leftUsd} used={spentUsd} cap={usd} />
      <p className="aside">
        {renewsAt ? `Renews at ${timeWords(renewsAt)}.` : "Never renews."}{" "}
        {slice === "payee" && name !== account && <Hex>{account!}</Hex>}
      </p>
    </div>
  ));
