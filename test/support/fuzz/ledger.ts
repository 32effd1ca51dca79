import type { Address } from "viem";
import { max, min, PAR } from "../../../src/core/amounts.ts";
import { BOUNDS } from "../../../src/core/bounds.ts";
import type { Funds, Quote } from "../../../src/core/terms.ts";

export const NO_BOUNDS = { slippageBps: 0, driftBps: 0, positionCap: 0n };
export const NO_FUNDS: Funds = { balance: 0n, book: 0n, withdrawn: 0n };
export const NO_QUOTE: Quote = {
  price: 0n,
  lastClose: 0n,
  observedAt: 0,
  sessionEndsAt: 0,
  multiplier: 0n,
  halted: false,
};

/** The world outside the Covenant, as the fuzzer expects it to be. Nothing here is read from the chain. */
export class Ledger {
  readonly #vault: Address;
  readonly #funds = new Map<string, Funds>();
  readonly #quotes = new Map<string, Quote>();
  readonly multipliers = new Map<Address, bigint>();
  /** `token + payee`, where a transfer goes wrong. */
  readonly tricked = new Set<string>();

  constructor(vault: Address) {
    this.#vault = vault;
  }

  fundsOf = (token: Address, account = this.#vault): Funds => this.#funds.get(token + account) ?? NO_FUNDS;

  balanceOf = (token: Address, account = this.#vault): bigint => this.fundsOf(token, account).balance;

  quoteOf = (oracle: Address, token: Address): Quote => this.#quotes.get(oracle + token) ?? NO_QUOTE;

  multiplierOf = (token: Address): bigint => this.multipliers.get(token) ?? PAR;

  post(oracle: Address, token: Address, quote: Quote): void {
    this.#quotes.set(oracle + token, quote);
  }

  add(token: Address, account: Address, amount: bigint): void {
    const funds = this.fundsOf(token, account);
    this.#funds.set(token + account, { ...funds, balance: funds.balance + amount });
  }

  move(token: Address, from: Address, to: Address, amount: bigint): void {
    this.add(token, from, -amount);
    this.add(token, to, amount);
  }

  #setBook(token: Address, book: bigint, withdrawn = this.fundsOf(token).withdrawn): void {
    const fitted = { book: min(book, BOUNDS.amount - 1n), withdrawn: withdrawn % BOUNDS.amount };
    this.#funds.set(token + this.#vault, { ...this.fundsOf(token), ...fitted });
  }

  resetBook(token: Address): void {
    this.#setBook(token, this.balanceOf(token));
  }

  raiseBook(token: Address): void {
    this.#setBook(token, max(this.balanceOf(token), this.fundsOf(token).book));
  }

  bookReturn(token: Address, from: Address, amount: bigint): void {
    this.move(token, from, this.#vault, amount);
    this.#setBook(token, this.fundsOf(token).book + amount);
  }

  withdraw(token: Address, to: Address, amount: bigint): void {
    const { balance, book, withdrawn } = this.fundsOf(token);
    this.move(token, this.#vault, to, amount);
    this.#setBook(token, max(balance, book) - amount, withdrawn + amount);
  }
}
