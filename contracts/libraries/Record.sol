// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Words} from "./Words.sol";
import {Cursor, Writer} from "./Writer.sol";

/// @notice The hash-chained record. docs/record.md gives the body of each kind of entry.
library Record {
    enum Kind {
        Created,
        Payment,
        Trade,
        Settled,
        Cancelled,
        Declared,
        MandateSet,
        OwnerLimitsSet,
        TokenClassified,
        OracleSet,
        RoleProposed,
        RoleSet,
        WalletSet,
        GuardDisabled,
        FreezeSet,
        GrantIssued,
        GrantRevoked,
        ApprovalSet,
        DeficitLatched,
        DeficitCleared,
        Acknowledged,
        PaymentWithGrounds,
        TradeWithGrounds,
        ConditionsSet,
        BudgetsSet,
        PayeeAdded,
        Named,
        FreeSalesPermitted,
        GrantEdited,
        GrantRotated,
        PastImported,
        ReferencedPayment,
        ApproversSet,
        Voted,
        Rejected,
        TabPayment,
        TabClosed,
        SpendersSet
    }

    struct Head {
        bytes22 hash;
        uint40 count;
        uint40 lastBlock;
    }

    uint256 private constant HEADER_BYTES = 15;

    function append(Head storage head, Kind kind, bytes memory body) internal {
        append(head, kind, 0, body);
    }

    function append(Head storage head, Kind kind, bytes32 subject, bytes memory body) internal {
        (bytes memory entry, Cursor cursor) = begin(head, kind, body.length);
        seal(head, subject, cursor.copy(body).finish(entry));
    }

    /// @notice Starts the next entry, with room for a body of `most` bytes. Nothing may be appended before its `seal`.
    /// @dev An entry carries its time and the block before it, so the hash vouches for when each entry was made.
    function begin(
        Head storage head,
        Kind kind,
        uint256 most
    ) internal view returns (bytes memory entry, Cursor cursor) {
        // At one entry for each 5,000 gas, no chain counts to 2^40.
        unchecked {
            (entry, cursor) = Writer.start(HEADER_BYTES + most);
            cursor = cursor.put(40, head.count + 1).put(40, head.lastBlock);
        }
        cursor = cursor.put(32, block.timestamp).put(8, uint8(kind));
    }

    function seal(Head storage head, bytes32 subject, bytes memory entry) internal {
        (bytes22 previous, uint40 count) = (head.hash, head.count);
        bytes22 hash = bytes22(Words.hash(previous, uint256(subject), uint256(keccak256(entry))));
        unchecked {
            (head.hash, head.count, head.lastBlock) = (hash, count + 1, uint40(block.number));
        }
        emit ICovenant.Recorded(subject, entry);
    }
}
