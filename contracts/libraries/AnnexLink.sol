// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice A name for the linker, which is given the address of the chain's `Annex`. Nothing of its own is deployed.
/// @dev So the Covenant's code says which Annex it uses, as it does its libraries, and nobody can change that.
// solhint-disable-next-line no-empty-blocks
library AnnexLink {}
