// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Oracle} from "../Oracle.sol";
import {Listing, TokenKind} from "../types/Mandate.sol";
import {State, Token} from "../types/State.sol";
import {Balances} from "./Balances.sol";
import {Dollars} from "./Dollars.sol";

/// @notice What the listed tokens are worth, for the reserve and the share. Linked, since most mandates have neither.
library Portfolio {
    /// @notice The Vault's stablecoins.
    function stablecoinsUsd(State storage s) external view returns (uint256) {
        return worth(s, address(0), false);
    }

    /// @notice The Vault's and the enrolled wallet's stablecoins and stocks.
    function totalUsd(State storage s) external view returns (uint256) {
        return worth(s, s.roles.wallet, true);
    }

    /// @dev It stops at what an entry's 64 bits hold, which is far above any limit.
    function worth(State storage s, address wallet, bool withStocks) private view returns (uint256 usd) {
        Listing[] storage listings = s.mandate.tokens;
        for (uint256 i; i < listings.length; ++i) {
            address account = listings[i].token;
            Token storage token = s.tokens[account];
            uint256 price;
            if (token.kind == TokenKind.Stablecoin) price = Dollars.PAR;
            else if (withStocks && token.kind != TokenKind.None) price = trustedPrice(s, account);
            if (price == 0) continue;

            uint256 balance = Balances.read(account, address(s.vault));
            if (wallet != address(0)) balance = Math.saturatingAdd(balance, Balances.read(account, wallet));
            usd = Math.min(usd + Dollars.valueDown(balance, token.decimals, price), type(uint64).max);
        }
    }

    /// @dev Zero where it is stale or halted: a larger portfolio would permit a larger buy.
    function trustedPrice(State storage s, address stock) private view returns (uint256) {
        // slither-disable-next-line calls-loop: the list is bounded, and a revert lets nothing out
        Oracle.Quote memory quote = Oracle(s.feed.oracle).quoteOf(stock);
        bool isFresh = block.timestamp < uint256(quote.observedAt) + s.terms.oracleMaxAge;
        return isFresh && !quote.halted ? quote.price : 0;
    }
}
