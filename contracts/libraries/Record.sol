// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";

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
        Acknowledged
    }

    struct Head {
        bytes22 hash;
        uint40 count;
        uint40 lastBlock;
    }

    function append(Head storage head, Kind kind, bytes memory body) internal {
        append(head, kind, 0, body);
    }

    /// @dev An entry carries its time and the block before it, so the hash vouches for when each entry was made.
    function append(Head storage head, Kind kind, bytes32 subject, bytes memory body) internal {
        (bytes22 hash, uint40 number) = (head.hash, head.count + 1);
        bytes memory entry = abi.encodePacked(number, head.lastBlock, uint32(block.timestamp), kind, body);
        hash = bytes22(keccak256(abi.encode(hash, subject, keccak256(entry))));
        (head.hash, head.count, head.lastBlock) = (hash, number, uint40(block.number));
        emit ICovenant.Recorded(subject, entry);
    }
}
