// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {StandInUsdc} from "./StandInUsdc.sol";

/// @notice A token whose transfers to chosen accounts go wrong in each way that a Vault must survive.
contract TrickToken is StandInUsdc {
    enum Trick {
        None,
        ReturnFalse,
        MoveAndReturnFalse,
        ReturnTrueAndKeep,
        TakeDouble,
        BurnGas,
        Reenter
    }

    mapping(address payee => Trick) public trickOn;
    address private target;
    bytes private callback;

    function setTrick(address payee, Trick trick) external onlyIssuer {
        trickOn[payee] = trick;
    }

    /// @notice The call that `Reenter` makes. The transfer fails if it does.
    function setCallback(address target_, bytes calldata callback_) external onlyIssuer {
        (target, callback) = (target_, callback_);
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        Trick trick = trickOn[to];
        if (trick == Trick.ReturnFalse) return false;
        if (trick == Trick.ReturnTrueAndKeep) return true;
        if (trick == Trick.Reenter) Address.functionCall(target, callback);
        while (trick == Trick.BurnGas) continue;
        super.transfer(to, trick == Trick.TakeDouble ? 2 * amount : amount);
        return trick != Trick.MoveAndReturnFalse;
    }
}
