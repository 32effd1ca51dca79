// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Decision} from "../types/Decision.sol";
import {Payee, Standing, State} from "../types/State.sol";
import {Paid} from "../types/Views.sol";

/// @notice Remembers each payment for the repeat window that was in force when it was made.
/// @dev A fresh slot would cost each payment 22,000 gas. So a payment goes in its first payee's slot, which it has read
/// anyway, and spills into a slot of its own only while that holds another. It is packed as 96 bits of its fingerprint
/// (its print), the window 24, its time 32, block 40 and entry 40. Two payments with one print would only cause a hold.
library Repeats {
    uint256 private constant PRINT_SHIFT = 136;

    function printOf(bytes32 fingerprint) internal pure returns (uint256) {
        return uint256(fingerprint) >> 160;
    }

    function isRepeat(
        State storage s,
        Decision memory decision,
        address payee,
        uint256 print
    ) internal view returns (bool) {
        uint256 paid = s.payees[payee].latest;
        if (paid >> PRINT_SHIFT != print) paid = spilledOf(s, decision, print);
        unchecked {
            return block.timestamp < endOf(paid) && block.timestamp < timeOf(paid) + decision.repeatWindow;
        }
    }

    /// @notice Remembers the payment that the record's next entry is for, in place of any earlier one with its print.
    function remember(State storage s, Decision memory decision, address account, uint256 print) internal {
        uint232 paid;
        unchecked {
            uint256 where = (block.number << 40) | (s.head.count + 1);
            paid = uint232((print << PRINT_SHIFT) | (decision.repeatWindow << 112) | (block.timestamp << 80) | where);
        }
        Payee storage payee = s.payees[account];
        (uint256 latest, Standing standing) = (payee.latest, payee.standing);
        // `lastPaid` looks in the slots of listed payees alone.
        bool isFree = standing == Standing.Listed && block.timestamp >= endOf(latest);
        if (latest >> PRINT_SHIFT == print || (isFree && spilledOf(s, decision, print) == 0)) {
            payee.latest = paid;
        } else {
            spill(s, paid);
        }
    }

    /// @notice Moves the payment in a delisted payee's slot to where `lastPaid` can find it.
    function vacate(State storage s, Payee storage payee) internal {
        if (block.timestamp < endOf(payee.latest)) spill(s, payee.latest);
        delete payee.latest;
    }

    function lastPaid(State storage s, bytes32 fingerprint) internal view returns (Paid memory) {
        uint256 print = printOf(fingerprint);
        uint256 paid = s.spilled[print];
        address[] storage listed = s.mandate.payees;
        for (uint256 i; i < listed.length; ++i) {
            uint256 latest = s.payees[listed[i]].latest;
            if (latest >> PRINT_SHIFT == print) paid = latest;
        }
        return Paid(uint32(timeOf(paid)), uint40(paid >> 40), uint40(paid));
    }

    function spill(State storage s, uint232 paid) private {
        s.spilled[paid >> PRINT_SHIFT] = paid;
        if (endOf(paid) > s.terms.spilledUntil) s.terms.spilledUntil = uint32(endOf(paid));
    }

    function spilledOf(State storage s, Decision memory decision, uint256 print) private view returns (uint256) {
        return block.timestamp < decision.spilledUntil ? s.spilled[print] : 0;
    }

    function timeOf(uint256 paid) private pure returns (uint256) {
        return uint32(paid >> 80);
    }

    function endOf(uint256 paid) private pure returns (uint256) {
        unchecked {
            return timeOf(paid) + uint24(paid >> 112);
        }
    }
}
