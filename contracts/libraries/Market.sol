// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Oracle} from "../Oracle.sol";
import {Trade} from "../types/Intents.sol";
import {Dollars} from "./Dollars.sol";
import {Reasons} from "./Reasons.sol";

/// @notice The rules on price. Each comparison cross-multiplies, so nothing is rounded and equality passes.
library Market {
    uint256 private constant BPS = Dollars.BPS;
    uint256 private constant PAR = Dollars.PAR;

    /// @dev What the owner and the mandate say of a trade's two tokens.
    struct Pair {
        uint8 decimalsIn;
        uint8 decimalsOut;
        bool buying;
        bool scaled;
        uint8 stockPlace;
        uint256 slippageBps;
        uint256 driftBps;
        uint256 positionCap;
        /// Those that the stock has a budget for.
        uint256 periods;
    }

    /// @dev Nothing overflows: amounts are below 2^128, prices below 2^96, decimals at most 18 and bounds below `BPS`.
    function check(
        Trade memory trade,
        Pair memory pair,
        Oracle.Quote memory quote,
        uint256 maxAge
    ) internal view returns (uint256 reasons) {
        unchecked {
            uint256 slippage = pair.slippageBps;
            if (trade.minOut * BPS < trade.quotedOut * (BPS - slippage)) reasons |= Reasons.SLIPPAGE_TOO_LOOSE;
            if (quote.price == 0) return reasons | Reasons.ORACLE_STALE;
            if (block.timestamp >= quote.observedAt + maxAge) reasons |= Reasons.ORACLE_STALE;
            if (quote.halted) reasons |= Reasons.ORACLE_HALTED;

            // From here on amounts have 18 decimals, whatever their token's.
            uint256 given = trade.amountIn * 10 ** (18 - pair.decimalsIn);
            uint256 scaleOut = 10 ** (18 - pair.decimalsOut);
            uint256 least = trade.minOut * scaleOut;
            (uint256 priceIn, uint256 priceOut) = pair.buying
                ? (PAR, uint256(quote.price))
                : (uint256(quote.price), PAR);
            if (
                Dollars.less(least, priceOut * BPS, given, priceIn * (BPS - slippage)) ||
                Dollars.less(given, priceIn * (BPS + slippage), trade.quotedOut * scaleOut, priceOut * BPS)
            ) reasons |= Reasons.SLIPPAGE_TOO_LOOSE;

            if (block.timestamp >= quote.sessionEndsAt && drifts(pair, given, least, quote.lastClose)) {
                reasons |= Reasons.CLOSED_MARKET_DRIFT;
            }
        }
    }

    /// @dev Whether the worst price that the intent permits is beyond the bound around the last close.
    function drifts(Pair memory pair, uint256 given, uint256 least, uint256 lastClose) private pure returns (bool) {
        uint256 drift = pair.driftBps;
        unchecked {
            return
                pair.buying
                    ? Dollars.less(least, lastClose * (BPS + drift), given, PAR * BPS)
                    : Dollars.less(least, PAR * BPS, given, lastClose * (BPS - drift));
        }
    }
}
