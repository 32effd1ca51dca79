import type { Address } from "viem";
import { nameOf } from "../../../src/browser.ts";
import { dollars, parseUsd } from "../../../src/core/index.ts";
import { useSite } from "../site/context.ts";

/** "10000.5" as "10,000.5", with every digit kept. */
export const grouped = (amount: string): string =>
  amount.replace(/^\d+/, (whole) => BigInt(whole).toLocaleString("en-US"));

/** A refund can take a period's spending below zero. */
export const signedDollars = (usd: bigint): string => (usd < 0n ? `−${dollars(-usd)}` : dollars(usd));

export const decimalDollars = (usd: string): string =>
  signedDollars(usd.startsWith("-") ? -parseUsd(usd.slice(1)) : parseUsd(usd));

const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** An ISO time or Unix seconds, on the reader's own clock. */
export const when = (time: string | number): string =>
  CLOCK.format(new Date(typeof time === "string" ? time : time * 1000));

export const Hex = ({ children }: { children: string }) => <span className="hex">{children}</span>;

/** An address in full, after its name if it has one. */
export function Named({ address }: { address: Address }) {
  const name = nameOf(useSite(), address);
  return (
    <>
      {name !== address && <bdi className="mr-1.5">{name} </bdi>}
      <span className="hex text-muted">{address}</span>
    </>
  );
}

const SPECIAL = /(0x[\da-f]{64}|0x[\da-f]{40}|\d{4}-\d\d-\d\d(?:T[\d:]{8}Z| \d\d:\d\d(?::\d\d)? UTC))/i;

/**
 * One of the library's sentences, with its times on the reader's clock. With `brief`, addresses become names and hashes are
 * cut short, so it is not for anything that is about to be signed.
 */
export function Sentence({ children, brief }: { children: string; brief?: boolean }) {
  const site = useSite();
  return children.split(SPECIAL).map((part, index, parts) => {
    if (index % 2 === 0) return part;
    if (!/^0x/i.test(part)) {
      // A memo can hold what only looks like a time.
      const time = Date.parse(part.replace(" UTC", "Z").replace(" ", "T")) / 1000;
      return Number.isNaN(time) ? part : when(time);
    }
    if (!brief) return <Hex key={index}>{part}</Hex>;
    // The sentence may give the name that the address had at the time.
    const name = parts[index + 1]?.startsWith(' ("') ? part : nameOf(site, part as Address);
    return (
      <bdi key={index} title={part} className={name === part ? "hex whitespace-nowrap" : "font-medium"}>
        {name === part ? `${part.slice(0, 8)}…${part.slice(-6)}` : name}
      </bdi>
    );
  });
}

export const Bullets = ({ of }: { of: readonly string[] }) => (
  <ul className="bullets text-sm">
    {of.map((line, index) => (
      <li key={index}>
        <Sentence>{line}</Sentence>
      </li>
    ))}
  </ul>
);
