// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Period, Slice} from "../types/Conditions.sol";
import {Decision} from "../types/Decision.sol";
import {Counter, State} from "../types/State.sol";
import {Calendar} from "./Calendar.sol";
import {Causes} from "./Causes.sol";
import {Reasons} from "./Reasons.sol";

/// @notice Checks and charges the budgets of one slice.
/// @dev A budget's key is its slice, then the account or the grant's number in 160 bits, then its period in 8.
library Budgets {
    uint256 private constant PERIOD_OF_BIT =
        (1 << (4 * 2)) | (2 << (4 * 4)) | (3 << (4 * 8)) | (4 << (4 * 16)) | (5 << (4 * 32));

    /// @notice The key of a slice's budget for a day. Adding a `Period` gives the others.
    function keyOf(Slice slice, uint160 id) internal pure returns (uint256) {
        return (uint256(slice) << 168) | (uint256(id) << 8);
    }

    function periodOf(uint256 key) internal pure returns (Period) {
        return Period(uint8(key));
    }

    function spentOf(Counter storage counter) internal view returns (uint56) {
        (uint56 spent, uint256 endsAt) = (counter.spent, counter.endsAt);
        return block.timestamp < endsAt ? spent : 0;
    }

    /// @param periods The slice's mask of them.
    /// @param usd Below 2^200.
    function check(
        State storage s,
        Decision memory decision,
        uint256 slice,
        uint256 periods,
        uint256 usd
    ) internal view {
        unchecked {
            for (; periods != 0; periods &= periods - 1) {
                uint256 key = slice + shortestIn(periods);
                Counter storage counter = s.counters[key];
                uint256 amount = counter.amount;
                if (spentOf(counter) + usd <= amount) continue;
                if (decision.causes & Causes.BUDGET == 0) decision.failedBudget = key;
                decision.causes |= Causes.BUDGET;
                decision.reasons |= Reasons.BUDGET_EXCEEDED;
            }
        }
    }

    /// @param usd At most what `check` passed, so no counter overflows.
    function charge(State storage s, uint256 slice, uint256 periods, uint256 usd) internal {
        unchecked {
            for (; periods != 0; periods &= periods - 1) {
                uint256 key = slice + shortestIn(periods);
                Counter storage counter = s.counters[key];
                if (block.timestamp < counter.endsAt) counter.spent += uint56(usd);
                else restart(s, key, uint56(usd));
            }
        }
    }

    /// @notice The shortest period in a mask that has any. `periods &= periods - 1` then takes it out.
    /// @dev The lowest bit alone is 1, 2, 4, 8, 16 or 32, and the table has its number at that hexadecimal place.
    function shortestIn(uint256 periods) internal pure returns (uint256) {
        unchecked {
            return (PERIOD_OF_BIT >> (4 * (periods & ~(periods - 1)))) & 0xf;
        }
    }

    /// @notice Puts a counter at `spent` in the running period.
    function restart(State storage s, uint256 key, uint56 spent) internal {
        uint32 endsAt = Calendar.endOf(s, periodOf(key));
        Counter storage counter = s.counters[key];
        (counter.spent, counter.endsAt) = (spent, endsAt);
    }
}
