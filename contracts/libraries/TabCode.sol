// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";

/// @notice A tab keeps what never changes at the end of its code, which costs less than storage.
library TabCode {
    /// @dev By CREATE, so that no address is used twice, and the Covenant's nonce lists them all.
    function create(address shared, address token, address payee) internal returns (address tab) {
        return Clones.cloneWithImmutableArgs(shared, abi.encodePacked(address(this), token, payee));
    }

    function read(address tab) internal view returns (address covenant, address token, address payee) {
        bytes memory args = Clones.fetchCloneArgs(tab);
        // solhint-disable-next-line no-inline-assembly
        assembly ("memory-safe") {
            covenant := shr(96, mload(add(args, 32)))
            token := shr(96, mload(add(args, 52)))
            payee := shr(96, mload(add(args, 72)))
        }
    }
}
