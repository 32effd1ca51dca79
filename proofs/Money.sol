// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../contracts/interfaces/ICovenant.sol";
import {Gas} from "../contracts/libraries/Gas.sol";
import {Approval, ReferencedPayment, Relayed, TabPayment, Trade} from "../contracts/types/Intents.sol";
import {Classification, TokenKind} from "../contracts/types/Mandate.sol";
import {Calls, For} from "./base/Calls.sol";
import {SVM, VM} from "./base/Cheats.sol";
import {CountingToken, Shop} from "./base/Shop.sol";
import {Typed} from "./base/Typed.sol";

/// @notice Gives the buyer its stock, and takes nothing for it.
contract GivingRouter {
    function give(CountingToken stock, uint256 amount) external {
        stock.mint(msg.sender, amount);
    }
}

/// @notice The Covenant has its Vault move money only for an intent, and only for one from the grant's key.
/// @dev These start from the one state of `Shop`, since a decision has too many paths from every state.
/// @custom:driver
/// @custom:halmos --solver-timeout-branching 10s --default-array-lengths 1 --default-bytes-lengths 0
contract Money is Shop {
    /// @notice An intent of each form, which would be allowed, does nothing for anyone who lacks the key's signature.
    /// @dev It is sent alone, through `multicall`, through `relay`, and with a vote for it through `voteAndRelay`.
    /// @custom:halmos --default-bytes-lengths 0,65
    function check_agent(address caller, bytes memory signature) external {
        VM.etch(ROUTER, address(new GivingRouter()).code);
        (bytes32 hash, bytes memory data) = anyIntent(signature);
        VM.assume(caller != AGENT);
        Typed.assumeUnsigned(AGENT, hash, signature);

        uint256 asks = dollar.asksBy(vault);
        callAs(caller, anyWayToSend(caller, hash, data));
        assert(dollar.asksBy(vault) == asks);

        // The intent is as good as new for its agent, which also shows that only the caller was wrong with it.
        (bool succeeded, bytes memory reply) = callAs(AGENT, data);
        assert(succeeded ? dollar.asksBy(vault) > asks : bytes4(reply) == Gas.NotEnoughGas.selector);
    }

    /// @notice No other call, by the owner or anyone, has the Vault ask anything of a token, or a tab pay but the Vault.
    /// @dev One token is classified or listed, one vote is cast, and every other list or text is empty. The batches only
    /// pass calls on. Those that set conditions or a grant's terms have too many paths, and are left out.
    /// @custom:halmos --default-array-lengths 0 --array-lengths classifications=1,mandate.tokens=1,approvals=1
    function check_otherCalls(address caller) external {
        bytes memory data = Calls.anyOf("Covenant");
        bytes4 f = bytes4(data);
        VM.assume(Calls.whoMay(f) != For.Agent && f != ICovenant.multicall.selector);
        VM.assume(f != ICovenant.relay.selector && f != ICovenant.voteAndRelay.selector && data.length != 4 + 1024);
        VM.assume(f != ICovenant.setConditions.selector && f != ICovenant.editGrant.selector);
        VM.assume(Calls.whoMay(f) != For.Delegator);

        uint256 asks = dollar.asksBy(vault);
        (bool succeeded, ) = callAs(caller, data);
        VM.assume(succeeded);
        assert(dollar.asksBy(vault) == asks && stock.asksBy(vault) == 0);
        assert(dollar.asksBy(tab) == 0 || (dollar.asksBy(tab) == 1 && dollar.lastPayeeOf(tab) == vault));
    }

    /// @notice The Vault calls a router with an agent's bytes, so no router is ours or a token, and none becomes a token.
    function check_routers(address router, TokenKind kind) external {
        VM.etch(ROUTER, address(dollar).code);
        Classification[] memory kinds = new Classification[](1);
        kinds[0] = Classification(ROUTER, kind);
        (bool classified, ) = callAs(address(this), abi.encodeCall(ICovenant.classifyTokens, kinds));
        assert(!classified);

        covenant.setMandate(mandateWith(router));
        assert(router != vault && router != address(covenant) && router != tab);
        assert(router != address(dollar) && router != address(stock));
    }

    function anyIntent(bytes memory signature) private view returns (bytes32 hash, bytes memory data) {
        if (SVM.createBool("isPlain")) {
            (hash, , ) = covenant.previewDecision(payment(1), "");
            return (hash, abi.encodeCall(ICovenant.pay, (payment(1), signature, "")));
        }
        if (SVM.createBool("hasReference")) {
            ReferencedPayment memory referenced = ReferencedPayment(payment(1), "7", "");
            (hash, , ) = covenant.previewWithReference(referenced, "");
            return (hash, abi.encodeCall(ICovenant.payWithReference, (referenced, signature, "")));
        }
        if (SVM.createBool("isForTab")) {
            (hash, , ) = covenant.previewFundTab(TabPayment(payment(1), tab), "");
            return (hash, abi.encodeCall(ICovenant.fundTab, (TabPayment(payment(1), tab), signature, "")));
        }
        bytes memory swap = abi.encodeCall(GivingRouter.give, (stock, 5e6));
        Trade memory buy = Trade(header(1), false, address(dollar), address(stock), 5e6, 5e6, 5e6, ROUTER, 1e6, swap);
        (hash, , ) = covenant.previewDecision(buy);
        return (hash, abi.encodeCall(ICovenant.trade, (buy, signature)));
    }

    function anyWayToSend(address caller, bytes32 hash, bytes memory data) private pure returns (bytes memory) {
        if (SVM.createBool("alone")) return data;
        if (SVM.createBool("batched")) return Calls.batchOf(data);
        Relayed[] memory intents = new Relayed[](1);
        intents[0] = Relayed(data, 2e6);
        if (SVM.createBool("relayed")) return abi.encodeCall(ICovenant.relay, intents);
        Approval[] memory votes = new Approval[](1);
        votes[0] = Approval(hash, caller, NOW + 1 hours, 0, 0, "");
        return abi.encodeCall(ICovenant.voteAndRelay, (votes, intents[0]));
    }

    function callAs(address caller, bytes memory data) private returns (bool, bytes memory) {
        VM.prank(caller, SVM.createAddress("origin"));
        return address(covenant).call(data);
    }
}
