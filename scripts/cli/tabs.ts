import type { TabStatus } from "../../src/index.ts";
import { listOf, printable } from "../../src/core/index.ts";
import { inDollars } from "./decision.ts";
import { table } from "./output.ts";

const stateOf = ({ state, stoppedBy, expires }: TabStatus): string =>
  ({ paying: `pays until ${expires}`, stopped: `stopped: ${listOf(stoppedBy)}`, ended: "ended: close it" })[state];

export const tabsInWords = (tabs: readonly TabStatus[]): string =>
  table(
    ["tab", "grant", "seller", "funded", "left", "state"],
    tabs.map((tab) => [
      tab.id,
      tab.grant,
      printable(tab.name),
      inDollars(tab.chargedUsd),
      `${tab.balance} ${tab.token}`,
      stateOf(tab),
    ]),
  );
