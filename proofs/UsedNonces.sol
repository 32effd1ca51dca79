// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Nonces} from "../contracts/libraries/Nonces.sol";
import {Grant, SKIPPED_NONCES, State} from "../contracts/types/State.sol";
import {Branchless} from "./base/Branchless.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Claims} from "./base/Claims.sol";
import {Taken} from "./base/Taken.sol";

/// @notice A grant's used nonces are exactly those that `Nonces.use` was called with.
contract UsedNonces is Claims {
    using Branchless for bool;
    using Taken for State;

    State private s;

    /// @custom:quick
    function check_isUsedReadsTheBitmap(uint32 id, uint32 nonce) external proves {
        SVM.enableSymbolicStorage(address(this));
        claim(Nonces.isUsed(s, s.grants[id], id, nonce) == s.isUsed(id, nonce));
    }

    /// @custom:quick
    function check_noNonceIsUsedAtFirst(uint32 id, uint32 nonce, uint256 word) external proves {
        claim(!Nonces.isUsed(s, s.grants[id], id, nonce));
        claim(s.isSound(id, word));
    }

    /// @custom:quick
    function check_useMarksItsNonceAndNoOther(uint32 id, uint32 nonce, uint32 other, uint256 word) external proves {
        SVM.enableSymbolicStorage(address(this));
        VM.assume(s.isSound(id, word).and(s.isSound(id, other >> 6)));
        bool wasUsed = s.isUsed(id, other);

        Nonces.use(s, id, nonce);

        claim(s.isUsed(id, other) == wasUsed.or(other == nonce));
        claim(s.isSound(id, word));
    }

    /// @dev The highest word of nonces shares a slot with the grant's budget.
    function check_useChangesNothingElse(uint32 id, uint32 nonce, uint32 other, uint32 theirs) external proves {
        SVM.enableSymbolicStorage(address(this));
        VM.assume(other != id);
        (Grant memory old, bool wasUsed) = (s.grants[id], s.isUsed(other, theirs));

        Nonces.use(s, id, nonce);

        Grant storage grant = s.grants[id];
        claim(s.isUsed(other, theirs) == wasUsed);
        claim((grant.spent == old.spent).and(grant.budget == old.budget).and(grant.parent == old.parent));
        claim((grant.periods == old.periods).and(grant.rotations == old.rotations));
        claim(grant.flags | SKIPPED_NONCES == old.flags | SKIPPED_NONCES);
    }
}
