// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Branchless} from "./Branchless.sol";

/// @notice Gathers a proof's claims into one assertion, so that each path costs one call of the solver.
abstract contract Claims {
    uint256 private transient broken;

    modifier proves() {
        _;
        assert(broken == 0);
    }

    function claim(bool holds) internal {
        broken |= Branchless.count(!holds);
    }
}
