// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Payout, Trade} from "../contracts/types/Intents.sol";
import {Vault} from "../contracts/Vault.sol";
import {AnyToken} from "./base/AnyToken.sol";
import {Calls} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {Shipped} from "./base/Shipped.sol";

/// @notice A router that may do anything to the balances of two tokens, or fail.
contract AnyRouter {
    AnyToken private immutable first;
    AnyToken private immutable second;

    constructor(AnyToken first_, AnyToken second_) {
        (first, second) = (first_, second_);
    }

    fallback() external {
        first.stir();
        second.stir();
        require(SVM.createBool("swaps"), "refused");
    }
}

/// @notice The Vault obeys only its Covenant and its owner, and asks a token for exactly what it was told.
/// @dev Its books, its owner and the tokens' balances are any. This contract stands for its Covenant.
/// @custom:driver
/// @custom:halmos --default-array-lengths 0,1,2 --default-bytes-lengths 0,65
contract Custody {
    Vault private constant VAULT = Vault(address(bytes20("Vault")));

    address public owner;
    AnyToken private token;

    function setUp() external {
        Shipped.install("Vault");
        SVM.enableSymbolicStorage(address(VAULT));
        owner = SVM.createAddress("owner");
        token = new AnyToken();
    }

    /// @notice `withdraw` is the owner's, `payOut` the Vault's own, and all else that is not a view the Covenant's.
    /// @custom:quick
    function check_callers(address caller) external {
        bytes memory data = Calls.anyOf("Vault");
        if (bytes4(data) == Vault.withdraw.selector) VM.assume(caller != owner);
        else if (bytes4(data) == Vault.payOut.selector) VM.assume(caller != address(VAULT));
        else VM.assume(caller != address(this));
        VM.prank(caller, SVM.createAddress("origin"));
        (bool succeeded, bytes memory reply) = address(VAULT).call(data);
        bytes4 fault = bytes4(reply);
        assert(!succeeded && (fault == 0 || fault == Vault.NotOwner.selector || fault == Vault.NotCovenant.selector));
    }

    /// @custom:quick
    function check_withdrawal(address to, uint256 amount) external {
        VM.prank(owner);
        succeed(abi.encodeCall(Vault.withdraw, (address(token), to, amount)));
        AnyToken.Ask[] memory sent = token.transfers();
        assert(sent.length == 1 && sent[0].to == to && sent[0].amount == amount && token.approvals().length == 0);
    }

    /// @notice The transfers that stand are the payouts in the mask, and the balance falls by exactly their sum.
    /// @dev Up to two payouts.
    function check_payment(Payout[] memory payouts) external {
        uint256 before = token.balanceOf(address(VAULT));
        bytes memory reply = succeed(abi.encodeCall(Vault.pay, (address(token), payouts, before)));
        (uint16 mask, uint256 paid) = abi.decode(reply, (uint16, uint256));

        AnyToken.Ask[] memory sent = token.transfers();
        (uint256 count, uint256 left) = (0, before);
        for (uint256 i; i < payouts.length; ++i) {
            if (mask & (1 << i) == 0) continue;
            assert(sent[count].to == payouts[i].payee && sent[count].amount == payouts[i].amount);
            (count, left) = (count + 1, left - payouts[i].amount);
        }
        assert(sent.length == count && mask >> payouts.length == 0 && token.approvals().length == 0);
        assert(token.balanceOf(address(VAULT)) == left);
        unchecked {
            assert(paid == before - left);
        }
    }

    /// @notice Only the router is approved, for the amount in and then for nothing, and the balances move within the trade's.
    /// @dev The router is neither a token nor the Vault, which `Money.check_routers` shows.
    /// @custom:halmos --default-bytes-lengths 65 --solver-timeout-branching 100ms
    function check_swap(Trade memory trade) external {
        AnyToken bought = new AnyToken();
        (trade.tokenIn, trade.tokenOut) = (address(token), address(bought));
        trade.router = address(new AnyRouter(token, bought));
        (uint256 beforeIn, uint256 beforeOut) = (token.balanceOf(address(VAULT)), bought.balanceOf(address(VAULT)));
        (uint256 spent, uint256 received) = abi.decode(succeed(abi.encodeCall(Vault.swap, trade)), (uint256, uint256));

        AnyToken.Ask[] memory approvals = token.approvals();
        for (uint256 i; i < approvals.length; ++i) {
            assert(approvals[i].to == trade.router && approvals[i].amount <= trade.amountIn);
        }
        assert(approvals[approvals.length - 1].amount == 0);
        assert(token.transfers().length + bought.transfers().length + bought.approvals().length == 0);
        assert(spent <= trade.amountIn && spent == beforeIn - token.balanceOf(address(VAULT)));
        assert(received >= trade.minOut && received == bought.balanceOf(address(VAULT)) - beforeOut);
    }

    /// @notice Whatever else the Covenant can ask of the Vault asks nothing of a token.
    function check_bookkeeping() external {
        bytes memory data = Calls.anyOf("Vault");
        bytes4 f = bytes4(data);
        VM.assume(f != Vault.withdraw.selector && f != Vault.pay.selector && f != Vault.swap.selector);
        address account = address(token);
        assembly ("memory-safe") {
            mstore(add(data, 36), account)
        }
        succeed(data);
        assert(token.transfers().length + token.approvals().length == 0);
    }

    /// @dev Leaves out the paths on which the call reverts, since those change nothing.
    function succeed(bytes memory data) private returns (bytes memory) {
        (bool succeeded, bytes memory reply) = address(VAULT).call(data);
        VM.assume(succeeded);
        return reply;
    }
}
