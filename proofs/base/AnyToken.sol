// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SVM} from "./Cheats.sol";

/// @notice A token that notes what it is asked. It may then do anything with the balances, and answer in any way.
/// @dev A call that reverts takes its note with it, as it would a real transfer.
contract AnyToken {
    struct Ask {
        address from;
        address to;
        uint256 amount;
    }

    // solhint-disable-next-line var-name-mixedcase
    bytes32 public DOMAIN_SEPARATOR;
    Ask[] private transferred;
    Ask[] private approved;
    uint256 private era;
    /// Whether it answers with nothing, where others say true or false.
    bool private isSilent;
    mapping(uint256 era => mapping(address account => uint256)) private balances;

    constructor() {
        // The lists start empty, and the rest at anything.
        delete transferred;
        delete approved;
        era = 0;
        SVM.enableSymbolicStorage(address(this));
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        transferred.push(Ask(msg.sender, to, amount));
        return answer();
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        approved.push(Ask(msg.sender, spender, amount));
        return answer();
    }

    /// @notice Gives every account a new balance, which may be any.
    function stir() public {
        era += 1;
    }

    function balanceOf(address account) external view returns (uint256) {
        return balances[era][account];
    }

    function transfers() external view returns (Ask[] memory) {
        return transferred;
    }

    function approvals() external view returns (Ask[] memory) {
        return approved;
    }

    function answer() private returns (bool) {
        stir();
        uint256 outcome = SVM.createUint(2, "outcome");
        require(outcome != 0, "refused");
        if (!isSilent) return outcome == 1;
        assembly ("memory-safe") {
            return(0, 0)
        }
    }
}
