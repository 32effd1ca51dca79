// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IScaledToken} from "../interfaces/IScaledToken.sol";
import {StandInToken} from "./StandInToken.sol";

/// @notice Behaves as bStocks are documented to: raw balances never rebase, a split moves only the multiplier, and
/// transfers can be paused.
contract StandInStock is StandInToken, IScaledToken {
    uint256 private multiplier;
    bool public paused;

    event TransferWithUIAmount(address indexed from, address indexed to, uint256 amount, uint256 uiAmount);

    error TokenPaused();

    function setMultiplier(uint256 multiplier_) external onlyIssuer {
        multiplier = multiplier_;
    }

    function setPaused(bool paused_) external onlyIssuer {
        paused = paused_;
    }

    function uiMultiplier() public view returns (uint256) {
        return multiplier == 0 ? 1e18 : multiplier;
    }

    function _update(address from, address to, uint256 amount) internal override {
        require(!paused, TokenPaused());
        super._update(from, to, amount);
        emit TransferWithUIAmount(from, to, amount, (amount * uiMultiplier()) / 1e18);
    }
}
