import { Oracle } from "../chain/generated/Oracle.ts";
import { chainTime } from "../chain/node.ts";
import type { Signer } from "../chain/signer.ts";
import { callOf } from "../chain/transact.ts";
import { type Connection, send } from "../client/covenant/connection.ts";
import { resolveTokenAddress } from "../client/name/names.ts";
import { readState, type State, type TokenState, tokenIn } from "../client/covenant/state.ts";
import { InputError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { MINUTE } from "../core/time.ts";
import { type Catalogue, splitSymbol } from "../mandate/catalogue.ts";
import type { Provider } from "../mandate/file.ts";
import type { RwaApi } from "./binance/rwa.ts";
import type { PriceSource, Stock } from "./prices.ts";
import { knownStocks, type Resolution, resolveTicker, type Scope } from "./resolve.ts";
import { binanceLookout, type Halt, haltOf, oracleLookout, type Survey, surveyProviders } from "./survey.ts";
import type { OracleView, Updater } from "./updater.ts";

/** Until a mandate is set. */
const DEFAULT_MAX_AGE = 15 * MINUTE;

const isStock = ({ kind }: TokenState): boolean => kind !== "stablecoin";

/** The stocks around one Covenant. Each call reads the chain afresh, and only `rwa` reaches beyond it. */
export class Market {
  readonly #connection: Connection;
  readonly #catalogue: Catalogue | undefined;

  constructor(connection: Connection, catalogue?: Catalogue) {
    this.#connection = connection;
    this.#catalogue = catalogue;
  }

  /** The one token on this chain that a ticker, name, symbol or address means. */
  async resolve(query: string, provider?: Provider): Promise<Resolution> {
    const { scope } = await this.#read();
    return resolveTicker(query, { ...scope, provider });
  }

  /** Compares the providers per share: by Binance's prices given `rwa`, and otherwise by the oracle's. */
  async survey(query: string, rwa?: RwaApi): Promise<Survey> {
    const { scope, view } = await this.#read();
    return surveyProviders(query, rwa ? binanceLookout(rwa, () => view.now()) : oracleLookout(view), scope);
  }

  /** Whether the oracle lets a stock be traded now. */
  async checkHalt(symbolOrAddress: string): Promise<Halt> {
    const { state, view } = await this.#read();
    const token = tokenIn(state, resolveTokenAddress(this.#connection, state, symbolOrAddress));
    if (token && isStock(token)) return haltOf(view, token);
    throw new InputError(
      "NOT_A_STOCK",
      `${quote(symbolOrAddress)} is not one of this Covenant's stocks. Look it up with "covenant resolve".`,
    );
  }

  /** An updater for the mandate's stocks; with `all`, or while it lists none, for every stock that the owner has classified. */
  async updater(source: PriceSource, signer: Signer, { all = false } = {}): Promise<Updater> {
    const { state, scope, view } = await this.#read();
    const [{ chainId }, known] = [this.#connection, knownStocks(scope)];
    const classified = state.tokens.filter(isStock);
    const tokens =
      all || !classified.some(({ listed }) => listed) ? classified : classified.filter(({ listed }) => listed);
    if (tokens.length === 0)
      throw new InputError("NO_STOCKS", "This Covenant has no stock to price. Deploy it with stock tokens.");
    const stocks = tokens.map(
      ({ symbol, address }): Stock =>
        // A token outside the catalogue has only its own word for what it is, which the source then checks.
        known.find((stock) => stock.chainId === chainId && stock.address === address) ?? {
          ...(splitSymbol(symbol) ?? { ticker: symbol, provider: "bstock" }),
          symbol,
          chainId,
          address,
        },
    );
    const post: Updater["post"] = (posts) =>
      send(this.#connection, signer, callOf(view.oracle, Oracle.abi, "post", [posts]));
    return { ...view, stocks, source, post };
  }

  async #read(): Promise<{ state: State; scope: Scope; view: OracleView }> {
    const { node, chainId, deployment } = this.#connection;
    const state = await readState(this.#connection);
    const tokens = {
      ...Object.fromEntries(state.tokens.map(({ symbol, address }) => [symbol, address])),
      ...deployment.tokens,
    };
    return {
      state,
      scope: { catalogue: this.#catalogue, deployment: { chainId, tokens }, node },
      view: {
        node,
        oracle: state.roles.oracle,
        maxAge: state.mandate.oracleMaxAge || DEFAULT_MAX_AGE,
        now: () => chainTime(node),
      },
    };
  }
}
