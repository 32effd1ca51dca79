// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Funds, Holding} from "../types/Decision.sol";
import {Vault} from "../Vault.sol";
import {Gas} from "./Gas.sol";

/// @notice The real balances that the record carries, so that `verify` needs no old state.
library Holdings {
    uint256 private constant READ_GAS = 200_000;

    function read(Vault vault, address token, address wallet) internal view returns (Holding memory) {
        return Holding(token, vault.fundsOf(token), wallet == address(0) ? 0 : IERC20(token).balanceOf(wallet));
    }

    /// @notice One holding, or none if the token is too broken to report both balances.
    function tryRead(Vault vault, address token, address wallet) internal view returns (Holding[] memory holdings) {
        vault.requireIdle();
        Gas.reserve(2 * READ_GAS);
        uint256 held;
        if (wallet != address(0)) {
            (bool answered, bytes memory reply) = token.staticcall{gas: READ_GAS}(
                abi.encodeCall(IERC20.balanceOf, (wallet))
            );
            if (!answered || reply.length < 32) return holdings;
            held = abi.decode(reply, (uint256));
        }
        try vault.fundsOf{gas: READ_GAS}(token) returns (Funds memory funds) {
            holdings = new Holding[](1);
            holdings[0] = Holding(token, funds, held);
        } catch {
            return holdings;
        }
    }
}
