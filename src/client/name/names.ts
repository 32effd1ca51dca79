import { type Address, erc20Abi, formatUnits, stringToBytes } from "viem";
import type { Call } from "../../chain/signer.ts";
import { looksLikeAddress, oddityOf, parseAddressOn } from "../../core/address.ts";
import { BOUNDS } from "../../core/bounds.ts";
import type { Deployment } from "../../core/deployment.ts";
import { InputError } from "../../core/errors.ts";
import { listOf, printable, quote } from "../../core/text.ts";
import { COMPANIES } from "../../mandate/catalogue.ts";
import { PROVIDERS, symbolOf } from "../../mandate/file.ts";
import { type Connection, covenantCall, type Name } from "../covenant/connection.ts";
import { readSymbol, type State, type Token, tokenIn } from "../covenant/state.ts";

type Named = [name: string, address: Address];
type Noun = "account" | "payee" | "token";

const MOST_NAMES_SHOWN = 12;

const capitals = (noun: Noun) => noun.toUpperCase() as Uppercase<Noun>;

function pick(known: Named[], typed: string, spellings: string[], noun: Noun): Address | undefined {
  const wanted = spellings.map((spelling) => spelling.trim().toLowerCase());
  const matches = known.filter(([name]) => wanted.includes(name.toLowerCase()));
  if (new Set(matches.map(([, address]) => address)).size > 1) {
    const candidates = listOf(matches.map(([name, address]) => `${name} (${address})`));
    throw new InputError(`AMBIGUOUS_${capitals(noun)}`, `${quote(typed)} fits ${candidates}. Give the address.`);
  }
  return matches[0]?.[1];
}

function unknown(known: Named[], typed: string, noun: Noun): never {
  const odd = oddityOf(typed);
  if (odd) throw new InputError(`UNKNOWN_${capitals(noun)}`, `No ${noun} is called ${quote(typed)}, and it ${odd}.`);
  const names = [...new Set(known.map(([name]) => name))];
  const shown = names.length > MOST_NAMES_SHOWN ? [...names.slice(0, MOST_NAMES_SHOWN), "…"] : names;
  const choices = names.length > 0 ? `one of ${shown.join(", ")}, or ` : "";
  throw new InputError(`UNKNOWN_${capitals(noun)}`, `No ${noun} is called ${quote(typed)}. Give ${choices}an address.`);
}

/** What gives addresses their names: the record, and this machine's deployment file. A `Connection` is one. */
export interface AddressBook {
  deployment: Pick<Deployment, "payees" | "accounts" | "tokens"> & { chainId?: number };
  names?: readonly Name[];
}

/** With the names as they are in `state`, and not as they were on connecting. */
export const withNames = <Book extends AddressBook>(book: Book, { names }: Pick<State, "names">): Book => ({
  ...book,
  names,
});

const onRecord = ({ names = [] }: AddressBook): Named[] => names.map(({ name, account }) => [name, account]);

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** The address that a name stands for, if any. Where the record and the deployment file disagree, it throws. */
export function findAccount(book: AddressBook, typed: string, noun: Noun = "account"): Address | undefined {
  const { payees, accounts } = book.deployment;
  const recorded = pick(onRecord(book), typed, [typed], noun);
  const local = pick([...Object.entries(payees), ...Object.entries(accounts)], typed, [typed], noun);
  if (!recorded || !local || recorded === local) return recorded ?? local;
  throw new InputError(
    "NAME_CONFLICT",
    `${quote(typed)} is ${recorded} on the record, and ${local} in the deployment file. Correct the file, or give the address.`,
  );
}

/** An address as typed, or by its name on the record or among the deployment's payees and accounts. */
export function resolveAccount(book: AddressBook, typed: string, noun: Noun = "account"): Address {
  if (looksLikeAddress(typed)) return parseAddressOn(book.deployment.chainId, typed);
  const { payees, accounts } = book.deployment;
  const known = [...Object.entries(payees), ...onRecord(book), ...(noun === "payee" ? [] : Object.entries(accounts))];
  return findAccount(book, typed, noun) ?? unknown(known, typed, noun);
}

const tickersOfCompany = (typed: string): string[] =>
  Object.entries(COMPANIES).flatMap(([ticker, names]) => (names.some((name) => sameName(name, typed)) ? ticker : []));

/** A token's address from an address, a symbol, or a ticker or company that only one provider's token here has. */
export function resolveTokenAddress({ deployment }: AddressBook, state: Pick<State, "tokens">, typed: string): Address {
  if (looksLikeAddress(typed)) return parseAddressOn(deployment.chainId, typed);
  const known = [
    ...Object.entries(deployment.tokens),
    ...state.tokens.map((token): Named => [token.symbol, token.address]),
  ];
  const byTicker = (tickers: string[]) =>
    pick(
      known,
      typed,
      tickers.flatMap((ticker) => PROVIDERS.map((provider) => symbolOf(ticker, provider))),
      "token",
    );
  return (
    pick(known, typed, [typed], "token") ??
    byTicker([typed.trim()]) ??
    byTicker(tickersOfCompany(typed.trim())) ??
    unknown(known, typed, "token")
  );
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

/** The stablecoin to use where none is named: USDT, or else the first. One that the mandate lists comes before any other. */
export function defaultStablecoin({ tokens }: State): string {
  const coins = tokens.filter(({ kind }) => kind === "stablecoin");
  const usable = coins.some(({ listed }) => listed) ? coins.filter(({ listed }) => listed) : coins;
  return (usable.find(({ symbol }) => symbol === "USDT") ?? usable[0])?.address ?? "USDT";
}

/** The record's name for an address, or else the deployment's unless the record gives that to another, or else the address. */
export function nameOf(book: AddressBook, address: Address): string {
  const { payees, accounts, tokens } = book.deployment;
  const recorded = onRecord(book);
  const local = [payees, accounts, tokens].flatMap((names) => Object.entries(names));
  const named =
    recorded.find(([, known]) => known === address) ??
    local.find(([name, known]) => known === address && !recorded.some(([taken]) => sameName(taken, name)));
  return named ? printable(named[0]) : address;
}

/** The name of a grant's key, or "grant 2" where it has none. */
export function agentName(book: AddressBook, grant: number, key?: Address): string {
  const name = key && nameOf(book, key);
  return name && name !== key ? name : `grant ${grant}`;
}

/** "Figma (0x…)", for wherever someone signs: a name never stands in for the address there. */
export function nameAndAddress(book: AddressBook, address: Address): string {
  const name = nameOf(book, address);
  return name === address ? address : `${name} (${address})`;
}

/** A name that the record accepts, and that reads as it is spelled. */
export function parseName(text: string): string {
  const name = text.trim();
  const fault =
    (name === "" && "is empty") ||
    (stringToBytes(name).length > BOUNDS.nameBytes && `is longer than ${BOUNDS.nameBytes} bytes`) ||
    (printable(name) !== name && "has a control or invisible character") ||
    (looksLikeAddress(name) && "starts with 0x or reads as an address");
  if (!fault) return name;
  throw new InputError("BAD_NAME", `The name ${quote(text)} ${fault}. Choose another.`);
}

/** The owner's call that names an address in public, or with null takes its name away. It needs no chain. */
export const setNameCall = (at: { covenant: Address }, account: Address, name: string | null): Required<Call> =>
  covenantCall(at, "setName", [account, name === null ? "" : parseName(name)]);

/** "12.5 USDT", or base units of a token that the owner has not classified. */
export function amountInWords(state: State, address: Address, amount: bigint): string {
  const token = tokenIn(state, address);
  return token ? `${formatUnits(amount, token.decimals)} ${token.symbol}` : `${amount} base units of ${address}`;
}
