import { type Address, erc20Abi, formatUnits } from "viem";
import { parseAddress } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { listOf, printable, quote } from "../core/text.ts";
import { PROVIDERS, symbolOf } from "../mandate/file.ts";
import type { Connection } from "./connection.ts";
import { readSymbol, type State, type Token, tokenIn } from "./state.ts";

type Named = [name: string, address: Address];

const MOST_NAMES_SHOWN = 12;

const looksLikeAddress = (text: string): boolean => /^0x/i.test(text.trim());

function pick(known: Named[], typed: string, spellings: string[], noun: string): Address | undefined {
  const wanted = spellings.map((spelling) => spelling.trim().toLowerCase());
  const matches = known.filter(([name]) => wanted.includes(name.toLowerCase()));
  if (new Set(matches.map(([, address]) => address)).size > 1) {
    const candidates = listOf(matches.map(([name, address]) => `${name} (${address})`));
    throw new InputError(`AMBIGUOUS_${noun.toUpperCase()}`, `${quote(typed)} fits ${candidates}. Give the address.`);
  }
  return matches[0]?.[1];
}

function unknown(known: Named[], typed: string, noun: string): never {
  const names = [...new Set(known.map(([name]) => name))];
  const shown = names.length > MOST_NAMES_SHOWN ? [...names.slice(0, MOST_NAMES_SHOWN), "…"] : names;
  const choices = names.length > 0 ? `one of ${shown.join(", ")}, or ` : "";
  throw new InputError(
    `UNKNOWN_${noun.toUpperCase()}`,
    `No ${noun} is called ${quote(typed)}. Give ${choices}an address.`,
  );
}

/** An address as typed, or by its name among the deployment's payees and accounts. */
export function resolveAccount({ deployment }: Connection, typed: string, noun = "account"): Address {
  if (looksLikeAddress(typed)) return parseAddress(typed);
  const [payees, accounts] = [Object.entries(deployment.payees), Object.entries(deployment.accounts)];
  const known = [...payees, ...accounts];
  return pick(known, typed, [typed], noun) ?? unknown(noun === "payee" ? payees : known, typed, noun);
}

/** A token's address from an address, a symbol, or a ticker that only one provider's token here has. */
export function resolveTokenAddress({ deployment }: Connection, state: State, typed: string): Address {
  if (looksLikeAddress(typed)) return parseAddress(typed);
  const known = [
    ...Object.entries(deployment.tokens),
    ...state.tokens.map((token): Named => [token.symbol, token.address]),
  ];
  const symbols = PROVIDERS.map((provider) => symbolOf(typed.trim(), provider));
  return pick(known, typed, [typed], "token") ?? pick(known, typed, symbols, "token") ?? unknown(known, typed, "token");
}

/** Decimals are read from the token, never assumed. */
export async function resolveToken(connection: Connection, state: State, typed: string): Promise<Token> {
  const address = resolveTokenAddress(connection, state, typed);
  const classified = tokenIn(state, address);
  if (classified) return classified;
  const decimals = await connection.node
    .readContract({ address, abi: erc20Abi, functionName: "decimals" })
    .catch((cause: unknown) => {
      throw new InputError("NOT_A_TOKEN", `${address} does not report its decimals. Give a token's address.`, {
        cause,
      });
    });
  return { address, decimals, symbol: await readSymbol(connection, address) };
}

/** The stablecoin to use where none is named: USDT, or else the first that is listed. */
export function defaultStablecoin({ tokens }: State): string {
  const listed = tokens.filter((token) => token.listed && token.kind === "stablecoin");
  return (listed.find((token) => token.symbol === "USDT") ?? listed[0])?.address ?? "USDT";
}

/** The deployment's name for an address, or the address. */
export function nameOf({ deployment }: Pick<Connection, "deployment">, address: Address): string {
  const { payees, accounts, tokens } = deployment;
  const named = [payees, accounts, tokens]
    .flatMap((book) => Object.entries(book))
    .find(([, known]) => known === address);
  return named ? printable(named[0]) : address;
}

/** "12.5 USDT", or base units of a token that the owner has not classified. */
export function amountInWords(state: State, address: Address, amount: bigint): string {
  const token = tokenIn(state, address);
  return token ? `${formatUnits(amount, token.decimals)} ${token.symbol}` : `${amount} base units of ${address}`;
}
