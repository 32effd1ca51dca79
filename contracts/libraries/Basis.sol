// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Decision} from "../types/Decision.sol";
import {Limits} from "../types/Mandate.sol";
import {Counter, State} from "../types/State.sol";
import {Budgets} from "./Budgets.sol";
import {Calendar} from "./Calendar.sol";
import {Causes} from "./Causes.sol";
import {Record} from "./Record.sol";
import {Cursor} from "./Writer.sol";

/// @notice Writes how every decision's entry begins: its grounds, its header, and the limits and usage that it was made on.
library Basis {
    using Record for Record.Head;

    /// @dev Holds 300 million tokens of 18 decimals.
    uint256 private constant NARROW_BITS = 88;
    /// @dev The most bits of each part, with the fields in the order of docs/record.md.
    uint256 private constant GROUNDS_BITS = 16 + 64 + 64 + (176 + 56 + 56 + 32);
    uint256 private constant HEADER_BITS = 8 + 4 * 32 + 256;
    uint256 private constant FIGURES_BITS = (4 * 56 + 16) + (3 * 56 + 16) + (32 + 256);
    uint256 private constant MOST_BYTES = (GROUNDS_BITS + HEADER_BITS + FIGURES_BITS) / 8;

    /// @notice The bits that an entry gives each of its amounts, which may need 256 and seldom do.
    /// @param amounts All of them, or-ed together.
    function widthOf(uint256 amounts) internal pure returns (uint256) {
        return amounts >> NARROW_BITS == 0 ? NARROW_BITS : 256;
    }

    /// @param kind For a decision with no grounds. One of the later kinds always has them, and so is given twice.
    /// @param most The most bytes that the caller will write after the basis.
    function begin(
        State storage s,
        Decision memory decision,
        Record.Kind kind,
        Record.Kind withGrounds,
        uint256 width,
        uint256 most
    ) internal view returns (bytes memory entry, Cursor cursor) {
        bool hasGrounds = kind == withGrounds || decision.causes | decision.stablecoinsUsd | decision.portfolioUsd != 0;
        if (hasGrounds) kind = withGrounds;
        unchecked {
            (entry, cursor) = s.head.begin(kind, MOST_BYTES + most);
        }
        if (hasGrounds) cursor = putGrounds(s, cursor, decision);

        Limits storage limits = s.limits;
        cursor = cursor.put(8, width >> 3).put(32, decision.grant).put(32, decision.nonce);
        cursor = cursor.put(32, decision.deadline).put(32, decision.mandateVersion).put(decision.evidence);
        cursor = cursor.put(56, limits.perAction).put(56, limits.perDay).put(56, limits.total);
        cursor = cursor.put(56, limits.approvalAbove).put(16, limits.actionsPerDay);
        cursor = cursor.put(56, decision.dayUsd).put(16, decision.dayActions).put(56, decision.totalUsd);
        cursor = cursor.put(56, decision.reach.room).put(32, decision.reasons).put(width, decision.usd);
    }

    /// @dev A budget that failed has denied the intent, so its counter is still as the decision found it.
    function putGrounds(State storage s, Cursor cursor, Decision memory decision) private view returns (Cursor) {
        cursor = cursor.put(16, decision.causes).put(64, decision.stablecoinsUsd).put(64, decision.portfolioUsd);
        if (decision.causes & Causes.BUDGET == 0) return cursor;
        uint256 key = decision.failedBudget;
        Counter storage counter = s.counters[key];
        cursor = cursor.put(176, key).put(56, counter.amount).put(56, Budgets.spentOf(counter));
        return cursor.put(32, Calendar.endOf(s, Budgets.periodOf(key)));
    }
}
