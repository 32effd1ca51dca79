import { createHash } from "node:crypto";

/**
 * The choices within one step, stretched from the seed that fast-check gave it. A boundary such as "the room left
 * today" depends on the state, so it cannot be drawn before the sequence runs.
 */
export class Dice {
  #bytes: Buffer;
  #at = 0;

  constructor(seed: number) {
    this.#bytes = Dice.#stretch(String(seed));
  }

  static #stretch = (seed: string | Uint8Array): Buffer =>
    createHash("shake256", { outputLength: 512 }).update(seed).digest();

  /** From zero up to, and not including, `bound`. */
  below(bound: number): number {
    if (this.#at === this.#bytes.length) [this.#bytes, this.#at] = [Dice.#stretch(this.#bytes), 0];
    this.#at += 4;
    return this.#bytes.readUInt32BE(this.#at - 4) % bound;
  }

  percent = (chance: number): boolean => this.below(10_000) < chance * 100;

  pick<const T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  /** The usual value, or with the given chance one of the odd ones. */
  mostly<T>(usual: T, chance: number, odd: readonly T[]): T {
    return this.percent(chance) && odd.length > 0 ? this.pick(odd) : usual;
  }

  /** Each item with the given chance, in order. */
  some<T>(items: readonly T[], chance: number): T[] {
    return items.filter(() => this.percent(chance));
  }

  /** From 1 to `most`, with all of its digits in play. */
  upTo(most: bigint): bigint {
    if (most <= 1n) return 1n;
    let wide = 0n;
    while (wide < most << 16n) wide = (wide << 32n) + BigInt(this.below(2 ** 32));
    return 1n + (wide % most);
  }

  /** The edge or a neighbour, never negative. */
  around(edge: bigint): bigint {
    const value = edge + this.pick([-1n, 0n, 0n, 1n]);
    return value < 0n ? 0n : value;
  }
}
