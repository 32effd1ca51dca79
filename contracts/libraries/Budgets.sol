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
    /// @notice The key of a slice's budget for a day. Adding a `Period` gives the others.
    function keyOf(Slice slice, uint160 id) internal pure returns (uint256) {
        return (uint256(slice) << 168) | (uint256(id) << 8);
    }

    function periodOf(uint256 key) internal pure returns (Period) {
        return Period(uint8(key));
    }

    function spentOf(Counter storage counter) internal view returns (uint56) {
        return block.timestamp < counter.endsAt ? counter.spent : 0;
    }

    /// @param periods The slice's mask of them.
    /// @param usd Below 2^200.
    function check(State storage s, Decision memory decision, uint256 key, uint256 periods, uint256 usd) internal view {
        unchecked {
            for (; periods != 0; (periods, key) = (periods >> 1, key + 1)) {
                if (periods & 1 == 0) continue;
                Counter storage counter = s.counters[key];
                if (spentOf(counter) + usd <= counter.amount) continue;
                if (decision.causes & Causes.BUDGET == 0) decision.failedBudget = key;
                decision.causes |= Causes.BUDGET;
                decision.reasons |= Reasons.BUDGET_EXCEEDED;
            }
        }
    }

    /// @param usd At most what `check` passed, so no counter overflows.
    function charge(State storage s, uint256 key, uint256 periods, uint256 usd) internal {
        unchecked {
            for (; periods != 0; (periods, key) = (periods >> 1, key + 1)) {
                if (periods & 1 == 0) continue;
                Counter storage counter = s.counters[key];
                if (block.timestamp < counter.endsAt) counter.spent += uint56(usd);
                else restart(s, key, uint56(usd));
            }
        }
    }

    /// @notice Puts a counter at `spent` in the running period.
    function restart(State storage s, uint256 key, uint56 spent) internal {
        uint32 endsAt = Calendar.endOf(s, periodOf(key));
        Counter storage counter = s.counters[key];
        (counter.spent, counter.endsAt) = (spent, endsAt);
    }
}
