import { type Address, parseAbi } from "viem";
import { HOUR, isoTime } from "../core/time.ts";
import { sessionAt } from "../core/market-hours.ts";
import { implausible, type Node, ONE } from "./prices.ts";

const FEED = parseAbi([
  "function decimals() view returns (uint8)",
  "function latestRoundData() view returns (uint80, int256 answer, uint256, uint256 updatedAt, uint80)",
]);

/** A feed's 24-hour heartbeat, with some grace. */
const HEARTBEAT = 25 * HOUR;

/** The price of one share. Equity feeds freeze while the market is shut, so their age counts from the last close. */
export async function sharePriceOf(node: Node, address: Address, now: number): Promise<bigint> {
  const [decimals, [, answer, , updatedAt]] = await Promise.all([
    node.readContract({ address, abi: FEED, functionName: "decimals" }),
    node.readContract({ address, abi: FEED, functionName: "latestRoundData" }),
  ]);
  if (answer <= 0n) throw implausible(`The Chainlink feed ${address} gives no price.`);
  if (updatedAt < sessionAt(now).lastCloseAt - HEARTBEAT) {
    throw implausible(`The Chainlink feed ${address} has not moved since ${isoTime(updatedAt)}.`);
  }
  return (answer * ONE) / 10n ** BigInt(decimals);
}
